import json
import socket
import threading
import time

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.models import endpoint
from starlint.core.models.endpoint import EndpointJudge
from starlint.core.settings import SENTENCE_ENCODER, Settings
from tests.stand_ins import Handler, serving

TEXTS = ["Junk, really.", "Lovely thing."]


def says(content, finish_reason="stop", **message):
    message |= {"role": "assistant", "content": content}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}


def fails(message, status=400, **headers):
    return status, {"error": {"message": message}}, headers


REPLIES = {
    "junk": says("<think>Is it positive?\nNo.</think>\n\n**Negative**"),
    "lovely": says(
        [{"type": "thinking", "text": "negative?"}, {"type": "text", "text": "Positive"}]
    ),
    "refused": says(None, refusal="I can't help with that."),
    "filtered": (400, {"error": {"code": "content_filter"}}),
    "moderated": (200, {"error": {"message": "Input was flagged by moderation"}}),
    "overloaded": (200, {"error": {"message": "Provider returned an error", "code": 502}}),
}


def review_in(request):
    return json.loads(request["messages"][-1]["content"].splitlines()[-1])


class Chat(Handler):
    """Replies as the server's `quirk` says, or else by the first of `REPLIES` in the review."""

    def do_GET(self):
        self.reply(200, {"object": "list", "data": self.server.models})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        review = review_in(request).lower()
        usual = next((REPLIES[word] for word in REPLIES if word in review), says("Mixed."))
        status, body, *headers = self.server.quirk(request) or usual
        self.reply(status, body | self.server.signature, *headers)


def chat_server():
    state = {"requests": [], "models": [{"id": "small"}], "signature": {}}
    return serving(Chat, quirk=lambda request: None, **state)


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    with chat_server() as server:
        server.url = f"{server.address}/v1"
        yield server


@pytest.fixture
def proxy(monkeypatch):
    """It answers as a judge too, and so forwards nothing."""
    with chat_server() as proxy:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.address)
        yield proxy


def times_asked(server, text=TEXTS[0]):
    return sum(review_in(request) == text for request in server.requests)


def suspects(server):
    return starlint.rank(TEXTS, [5, 5], judge=server.url)["suspect"].tolist()


def test_replies_are_read_as_real_servers_give_them(server):
    texts = ["Junk", "Lovely", "So-so", "refused", "filtered", "moderated"]
    leans = EndpointJudge(server.url).read(texts)
    np.testing.assert_array_equal(leans, [-0.9, 0.9, 0, np.nan, np.nan, np.nan])
    assert {request["model"] for request in server.requests} == {"small"}


@pytest.mark.parametrize("texts", [["overloaded"], ["filtered"] * 10])
def test_a_failing_server_stops_the_audit_and_is_not_taken_for_an_opinion(server, texts):
    with pytest.raises(StarlintError, match="gave no answer"):
        EndpointJudge(server.url).read(texts)


def test_a_server_with_several_models_needs_one_named(server):
    server.models = [{"id": "small"}, {"id": "large"}]
    with pytest.raises(StarlintError, match=r"small, large.*#small"):
        EndpointJudge(server.url).read(["Junk"])
    assert not server.requests


def test_the_command_audits_with_a_server_and_one_refusal_costs_one_review(
    server, tmp_path, capsys
):
    texts = [*TEXTS, "I refused it.", TEXTS[0]]
    pd.DataFrame({"text": texts, "rating": [5, 5, 5, 1]}).to_csv(tmp_path / "x.csv", index=False)
    flags = ["--out", str(tmp_path / "audit"), "--judge", f"{server.url}#large"]
    assert main(["audit", str(tmp_path / "x.csv"), *flags, "--fail-over", "10%"]) == 1
    assert f"will be sent to {server.url}" in capsys.readouterr().err
    audit = starlint.open_audit(tmp_path / "audit")
    assert audit.queue["row"][audit.queue["suspect"]].tolist() == [1]
    assert "not judged" in audit.queue.set_index("row").loc[3, "reason"]
    assert {request["model"] for request in server.requests} == {"large"}
    assert [times_asked(server, text) for text in texts] == [1] * 4
    assert set(audit.summary["models"]) <= {SENTENCE_ENCODER}


def test_an_address_that_holds_a_key_is_refused():
    with pytest.raises(StarlintError, match="OPENAI_API_KEY"):
        Settings(judge="http://me:secret@localhost/v1")


def test_a_review_reaches_a_server_only_as_a_quoted_string(server):
    EndpointJudge(server.url).read(['It said "stop"\nand then \\ stopped'])
    task, review = server.requests[-1]["messages"]
    assert (task["role"], review["role"]) == ("system", "user")
    assert json.loads(review["content"]) == 'It said "stop" and then \\ stopped'


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_judge_on_this_machine_is_reached_without_the_proxy(server, proxy, host):
    EndpointJudge(f"http://{host}:{server.server_port}/v1").read(TEXTS)
    assert not proxy.requests
    assert (times_asked(server), server.requests[-1]["key"]) == (1, "Bearer sk-test")


def test_a_judge_elsewhere_is_reached_through_the_proxy(server, proxy, monkeypatch):
    monkeypatch.setattr(endpoint, "_is_local", lambda url: False)
    EndpointJudge(server.url).read(TEXTS)
    assert (times_asked(proxy), server.requests) == (1, [])


@pytest.mark.parametrize(
    ("address", "is_local"),
    [("::1", True), ("127.0.1.1", True), ("192.168.1.20", True), ("8.8.8.8", False)],
)
def test_a_name_is_local_by_the_address_that_it_stands_for(monkeypatch, address, is_local):
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port: [(0, 0, 0, "", (address, 0))])
    assert endpoint._is_local("http://gpu-box:11434/v1") == is_local


def test_a_password_in_netrc_does_not_replace_the_key(server, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password mine")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    EndpointJudge(server.url)
    assert {request["key"] for request in server.requests} == {"Bearer sk-test"}


def test_a_server_is_asked_at_temperature_zero_for_a_short_answer(server):
    assert suspects(server) == [True, False]
    assert {(each["temperature"], each["max_tokens"]) for each in server.requests} == {(0, 32)}


def test_a_model_that_reasons_gets_room_and_half_a_thought_is_no_answer(server):
    server.quirk = lambda request: (
        request["max_tokens"] < 100 and says("Okay, it could be positive", "length")
    )
    assert EndpointJudge(server.url).read(TEXTS).tolist() == [-0.9, 0.9]


def test_a_model_that_answers_and_rambles_on_gets_no_more_room(server):
    server.quirk = lambda request: says("**Negative**. A positive review would", "length")
    assert EndpointJudge(server.url).read(["Junk"]).tolist() == [-0.9]
    assert server.requests[-1]["max_tokens"] == 32


def test_a_server_that_rejects_the_usual_parameters_is_asked_without_and_noted(server):
    def quirk(request):
        for name in request.keys() & {"max_tokens", "temperature"}:
            return fails(f"Unsupported parameter: '{name}'")
        return None

    server.quirk = quirk
    scores = starlint.rank(TEXTS, [5, 5], judge=server.url)
    assert scores["suspect"].tolist() == [True, False]
    assert server.requests[-1]["max_completion_tokens"] == 32
    assert any("may vary" in note for note in scores.attrs["notes"])


@pytest.mark.parametrize("message", ["system role not supported", "Roles must alternate"])
def test_a_model_without_a_system_role_gets_the_task_from_the_user(server, message):
    server.quirk = lambda request: request["messages"][0]["role"] == "system" and fails(message)
    assert suspects(server) == [True, False]


@pytest.mark.parametrize(
    "change",
    [
        {"models": [{"id": "other"}]},
        {"models": [{"id": "small", "created": 1_700_000_000}]},
        {"signature": {"model": "small-v2"}},
        {"signature": {"system_fingerprint": "fp_2"}},
        {"quirk": lambda request: "suppose" in review_in(request) and says("Positive")},
    ],
)
def test_cached_answers_last_until_the_model_changes(server, change):
    suspects(server), suspects(server)
    assert times_asked(server) == 1
    vars(server).update(change)
    suspects(server)
    assert times_asked(server) == 2


def test_a_date_that_is_only_the_present_time_is_no_change_of_model(server):
    for seconds in (0, 5):
        server.models = [{"id": "small", "created": int(time.time()) + seconds}]
        suspects(server)
    assert times_asked(server) == 1


@pytest.mark.parametrize("from_the_start", [True, False])
def test_an_empty_balance_stops_the_audit_and_is_not_remembered(server, from_the_start):
    empty = fails("Your credit balance is too low")
    server.quirk = lambda request: (from_the_start or times_asked(server)) and empty
    with pytest.raises(StarlintError, match="status 400, about your balance"):
        suspects(server)
    server.quirk = lambda request: None
    assert suspects(server) == [True, False]


def test_a_passing_400_is_no_refusal(server):
    judge, errors = EndpointJudge(server.url), [fails("Model is reloading")]
    server.quirk = lambda request: errors and errors.pop()
    assert judge.read(TEXTS).tolist() == [-0.9, 0.9]


@pytest.mark.parametrize(
    ("header", "waits"),
    [("0.5", [0.5]), ("2", [2]), ("soon", []), ("-1", []), ("Wed, 21 Oct 2015 07:28:00 GMT", [])],
)
def test_any_retry_after_is_waited_for(server, monkeypatch, header, waits):
    judge, waited = EndpointJudge(server.url), []
    errors = [fails("Slow down", 429, **{"Retry-After": header})]
    server.quirk = lambda request: errors and errors.pop()
    monkeypatch.setattr(time, "sleep", waited.append)
    assert judge.read(TEXTS).tolist() == [-0.9, 0.9]
    assert (waited, judge.rate_limits) == (waits, 1)


def test_a_wait_of_hours_is_named_and_not_sat_out(server):
    server.quirk = lambda request: fails("Slow down", 429, **{"Retry-After": "7200"})
    with pytest.raises(StarlintError, match="7,200 seconds"):
        EndpointJudge(server.url)


def test_a_request_that_times_out_is_posted_once(server, monkeypatch):
    judge, released = EndpointJudge(server.url), threading.Event()
    server.quirk = lambda request: released.wait(30) and None
    monkeypatch.setattr(endpoint, "_TIMEOUT_SECONDS", 0.5)
    with pytest.raises(StarlintError, match="ReadTimeout"):
        judge.read(TEXTS)
    released.set()
    assert times_asked(server) == 1


@pytest.mark.parametrize(
    "thought",
    [
        "[THINK]Positive. No, wait.[/THINK]",
        "◁think▷Positive. No, wait.◁/think▷",
        "<reasoning>Positive. No, wait.</reasoning>",
        "<seed:think>Positive. No, wait.</seed:think>",
        "<|begin_of_thought|>Positive. No, wait.<|end_of_thought|>",
        "<|channel|>analysis<|message|>Positive. No, wait.<|end|><|channel|>final<|message|>",
    ],
)
def test_reasoning_is_not_read_as_the_answer(server, thought):
    judge = EndpointJudge(server.url)
    server.quirk = lambda request: says(f"{thought}negative")
    assert judge.read(["Junk"]).tolist() == [-0.9]
    server.quirk = lambda request: says(thought.partition(" No")[0])
    assert np.isnan(judge.read(["Junk"])).all()


@pytest.mark.parametrize("answer", ["Positive", "Mixed", "As an assistant, I"])
def test_a_server_that_fails_the_trial_is_sent_no_review(server, answer):
    server.quirk = lambda request: says(answer)
    with pytest.raises(StarlintError, match=r"can't tell praise from complaints.*Awful junk"):
        suspects(server)
    assert not times_asked(server)

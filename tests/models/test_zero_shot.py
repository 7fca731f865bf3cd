import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from starlint.core.errors import StarlintError
from starlint.core.jobs import runner
from starlint.core.models.quality import zero_shot_quality
from starlint.core.store import results

KEY = "sk-not-to-be-stored"


class Chat(BaseHTTPRequestHandler):
    """Limits every tenth request, waffles on every seventh answer, and else says positive."""

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests += 1
        status, body = 429, {"error": {"message": "slow down"}}
        if self.headers["Authorization"] != f"Bearer {KEY}" or request["model"] != "chat":
            status, body = 401, {"error": {"message": f"{self.headers['Authorization']} is wrong"}}
        elif server.requests % 10:
            server.answers += 1
            message = {"role": "assistant", "content": "Positive." if server.answers % 7 else "Hm."}
            status, body = 200, {"choices": [{"index": 0, "message": message}]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.requests = server.answers = 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_an_endpoints_rate_limits_and_unusable_answers_are_counted(audit, server):
    runner.run(audit, "zero_shot", model="chat", endpoint=server.url)
    answers = audit.results.read(results.ZERO_SHOT)
    quality = zero_shot_quality(answers)
    # Four questions without a review come first.
    assert quality.reviews == server.answers - 4 > 20
    assert quality.unusable == server.answers // 7
    assert quality.rate_limits == server.requests - server.answers > 0
    assert (answers["given"] > 0).mean() == 0.5
    assert audit.results.read(results.PREDICTIONS).loc[answers.index, "held_out"].all()


def test_a_refusal_is_explained_and_the_key_is_stored_nowhere(audit, server):
    with pytest.raises(StarlintError, match="status 401"):
        runner.run(audit, "zero_shot", model="other", endpoint=server.url)
    assert not any(KEY.encode() in path.read_bytes() for path in audit.path.rglob("*.*"))

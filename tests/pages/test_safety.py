"""Nothing is lost and nothing leaks, with real browsers against a real server."""

import http.client
import socket
import time
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import server
from starlint.core.store.folder import MANIFEST
from starlint.core.verdicts.log import current_verdicts, record, standing_verdicts
from tests.pages.desk import work_blind

MARKUP = '<img src=/leak onerror="window.ran=1"> ![x](/leak) **bold** :red[x] $x$'
LINES = [(5, f"Broke on day {day}", -1) for day in range(12)] + [(1, "Poor", -1)]


def serving(address):
    port = urlsplit(address).port
    return next(
        process for process in psutil.Process().children() if str(port) in process.cmdline()
    )


def test_the_server_listens_on_loopback_and_checks_the_host(dashboard):
    sockets = serving(dashboard).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    for host, status in (("localhost", 200), ("reviews.example", 400)):
        connection = http.client.HTTPConnection(urlsplit(dashboard).netloc)
        connection.request("GET", "/", headers={"Host": host})
        assert connection.getresponse().status == status


@pytest.mark.slow
def test_markup_stays_text_on_every_page(tab, make_audit, settle, go):
    audit = make_audit([(5, f"{MARKUP} {n}", -1) for n in range(3)] + LINES, product=MARKUP)
    record(audit, [1], "mismatch", MARKUP, 1, note=MARKUP)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(f"/triage?audit={audit.path.name}&verdict=any")
    expect(tab.locator(".card .review")).to_contain_text(MARKUP)
    tab.get_by_role("radio", name="Log").click()
    expect(tab.get_by_role("heading", name="Agreement")).to_be_visible()
    for page in ("Estimate", "Report", "Summary"):
        go(tab, page)
    tab.locator(".js-plotly-plot .nsewdrag").last.hover(force=True)
    tab.goto("/")
    table = pd.DataFrame({"rating": [5, 1], f"text {MARKUP}": ["Good pan", "Bad pan"]})
    file = {"name": "**bold**.csv", "mimeType": "text/csv", "buffer": table.to_csv().encode()}
    tab.locator("input[type=file]").set_input_files(file)
    expect(tab.get_by_text("2 of 2 rows")).to_be_visible()
    settle(tab)
    assert not tab.locator("strong").get_by_text("bold", exact=True).count()
    assert not [url for url in requests if url.endswith("/leak")]


def test_an_id_in_the_url_is_no_path(tab, make_audit):
    audit = make_audit(LINES)
    tab.goto(f"/triage?audit=../audits/{audit.path.name}")
    expect(tab.get_by_text("No audit is open.")).to_be_visible()


def test_an_audit_is_deleted_after_a_question(tab, make_audit):
    audit = make_audit(LINES)
    tab.goto("/")
    tab.locator(f".st-key-delete-{audit.path.name}").get_by_role("button").click()
    expect(tab.get_by_text("This can't be undone.")).to_be_visible()
    assert (audit.path / MANIFEST).exists()
    tab.get_by_role("button", name="Delete for good").click()
    expect(tab.locator(f".st-key-delete-{audit.path.name}")).to_have_count(0)
    assert not audit.path.exists()


@pytest.mark.slow
def test_ten_browsers_at_once_lose_no_verdict(new_tab, dashboard, make_audit, settle):
    audit = make_audit(LINES)
    tabs = [new_tab(dashboard) for _ in range(10)]
    for number, tab in enumerate(tabs):
        tab.goto(f"/triage?audit={audit.path.name}")
        expect(tab.locator(".card")).to_be_visible()
        work_blind(tab)
        tab.get_by_label("Your name", exact=True).fill(f"R{number}")
        tab.keyboard.press("Escape")
        expect(tab.get_by_text(f"Auditing as R{number}")).to_be_visible()
    for checked in range(1, 4):
        for tab in tabs:
            settle(tab)
            expect(tab.locator(".card")).to_be_visible()
        for tab in tabs:
            tab.keyboard.press("k")
        for tab in tabs:
            expect(tab.get_by_text(f"{checked} checked")).to_be_visible()
    assert standing_verdicts(audit)["who"].value_counts().tolist() == [3] * 10


@pytest.mark.slow
def test_a_killed_server_keeps_its_verdicts_and_leaves_no_job_behind(new_tab, audit, settle):
    with server.dashboard() as address:
        tab, process = new_tab(address), serving(address)
        tab.goto(f"/triage?audit={audit.path.name}")
        tab.get_by_role("button", name="Rating is right").click()
        expect(tab.get_by_text("Recorded")).to_be_visible()
        tab.goto(f"/report?audit={audit.path.name}")
        tab.get_by_text("Give unread suspects").click()
        tab.get_by_role("button", name="Train and compare").click()
        expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
        assert len(process.children()) == 1
        process.kill()
    # A job that ends before it has claimed the audit counts as starting, for up to a minute.
    deadline = time.monotonic() + 90
    while audit.busy and time.monotonic() < deadline:
        time.sleep(0.1)
    assert audit.tasks.read("proof").state == "interrupted"
    assert current_verdicts(audit)["verdict"].tolist() == ["right"]
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", urlsplit(address).port))

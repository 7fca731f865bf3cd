"""Whole jobs, done in Chromium against a real server."""

import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from starlint.core.home import audits_folder
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts.estimate import estimate_rate
from starlint.core.verdicts.log import current_verdicts, sample_verdicts, whole_log
from tests.plain_maps import draw_plain_maps

JOB = 300_000


def traces(tab):
    """The number of points in each trace of each chart on the page."""
    return tab.evaluate(
        "[...document.querySelectorAll('.js-plotly-plot')].map(chart => "
        "chart._fullData.map(trace => (trace.z ?? trace.x ?? []).length))"
    )


@pytest.mark.slow
def test_an_upload_is_audited_judged_and_charted(tab, real_audit, short_export, settle, go):
    requests = []
    tab.on("request", lambda request: requests.append(urlsplit(request.url)))
    tab.goto("/")
    tab.locator("input[type=file]").set_input_files(short_export)
    tab.get_by_role("button", name="Start audit").click()
    expect(tab.locator(".card")).to_be_visible(timeout=JOB)
    expect(tab.get_by_role("button", name="Cancel")).to_have_count(0, timeout=JOB)
    audit = AuditFolder(audits_folder() / parse_qs(urlsplit(tab.url).query)["audit"][0])
    assert audit.status().state == "done"
    draw_plain_maps(audit)

    settle(tab)
    tab.get_by_role("button", name="Mismatch: should be").click()
    expect(tab.get_by_text("1 confirmed")).to_be_visible()
    tab.reload()
    expect(tab.get_by_text("1 confirmed")).to_be_visible()
    assert current_verdicts(audit)["verdict"].tolist() == ["mismatch"]

    for name, charts in (("Attacks", 2), ("Model", 3), ("Map", 1)):
        go(tab, name)
        expect(tab.locator(".js-plotly-plot").nth(charts - 1)).to_be_visible()
        assert all(max(points) > 1 for points in traces(tab))
    assert sum(traces(tab)[0][:-1]) == audit.reading.usable_rows  # The last rings the suspects.
    assert {url.hostname for url in requests if url.scheme == "http" or url.hostname} == {
        "127.0.0.1"
    }


@pytest.mark.slow
def test_an_attack_is_cancelled_resumed_and_met_by_the_detectors(tab, audit, settle, go):
    tab.goto(f"/attacks?audit={audit.path.name}")
    tab.get_by_role("button", name="Start the attack").click()
    expect(tab.get_by_text("Attacking the model: TextFooler")).to_be_visible()
    tab.get_by_role("button", name="Cancel").click()
    expect(tab.get_by_text("An extra task was cancelled.")).to_be_visible()
    assert (audit.status().state, audit.tasks.read("attack").state) == ("done", "cancelled")
    tab.get_by_role("button", name="Resume").click()
    expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
    expect(tab.get_by_role("button", name="Cancel")).to_have_count(0, timeout=JOB)
    assert len(audit.results.read(results.REQUESTED_ATTACKS.of("textfooler"))) > 10

    go(tab, "Detectors")
    tab.get_by_role("button", name="Test every detector").click()
    expect(tab.get_by_text("Combined detector catches")).to_be_visible(timeout=JOB)
    roc = tab.locator(".js-plotly-plot").first
    expect(roc).to_contain_text("Softmax baseline")
    curves = roc.evaluate("c => c._fullData.filter(t => t.x.length > 2).map(t => [...t.y])")
    assert len(curves) >= 8
    assert all(curve == sorted(curve) and (curve[0], curve[-1]) == (0, 1) for curve in curves)


def press(tab, key, acknowledged):
    expect(tab.locator(".card")).to_be_visible()
    tab.keyboard.press(key)
    expect(tab.get_by_text(acknowledged)).to_be_visible()


def activate(tab, role, name, **options):
    """Tabs to a control, as someone without a mouse does, and presses Enter."""
    control = tab.get_by_role(role, name=name, **options).first
    expect(control).to_be_enabled()
    for _ in range(150):
        if control.evaluate("control => control === document.activeElement"):
            return tab.keyboard.press("Enter")
        tab.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


@pytest.mark.slow
def test_the_whole_job_is_done_by_keyboard(tab, audit, settle):
    tab.goto(f"/triage?audit={audit.path.name}")
    expect(tab.get_by_role("button", name="Rating is right")).to_be_visible()
    settle(tab)
    for key in "mmm" + "k" * 15 + "uu":
        press(tab, key, "Recorded")
    press(tab, "z", "Verdict undone")
    assert whole_log(audit)["action"].nunique() == 20
    assert whole_log(audit).dropna(subset="undone")["action"].unique().tolist() == [20]

    activate(tab, "link", "Estimate")
    activate(tab, "radio", "50, a first look")
    expect(tab.get_by_text("about 8 min")).to_be_visible()
    settle(tab)
    tab.keyboard.press("n")
    expect(tab.get_by_text("0 of 50 read")).to_be_visible()
    expect(tab.get_by_text("The text suggests")).to_have_count(0)
    settle(tab)
    for read in range(1, 50):
        press(tab, "k", f"{read} of 50 read")
    tab.keyboard.press("u")
    expect(tab.get_by_text("Estimated mismatches")).to_be_visible()
    assert (len(sample_verdicts(audit)), estimate_rate(audit).unclear) == (50, 1)

    activate(tab, "link", "Map")
    expect(tab.get_by_text("Draw a loop around some")).to_be_visible()
    settle(tab)
    activate(tab, "textbox", "Search")
    tab.keyboard.type("great\n")
    activate(tab, "button", "Open in Triage")
    expect(tab.get_by_text(re.compile(r"Selection of \d+"))).to_be_visible()
    expect(tab.locator(".card")).to_contain_text(re.compile("great", re.I))

    activate(tab, "link", "Report")
    with tab.expect_download() as report:
        activate(tab, "button", "Download the report")
    assert audit.reading.digest in report.value.path().read_text(encoding="utf-8")
    with tab.expect_download() as export:
        activate(tab, "button", "Scored CSV")
    table = pd.read_csv(export.value.path())
    assert len(table) == audit.reading.rows
    assert table["starlint_verdict"].count() == len(current_verdicts(audit))

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SUMMARY
from starlint.core.store.status import Status
from starlint.core.verdicts.carry import follow
from starlint.core.verdicts.log import record
from starlint.pages.shared import access

LINES = [(5, "Lovely lamp", 0.9), (5, "It broke at once", -0.9), (1, "Useless", -0.9)]


@pytest.fixture
def two_audits(make_audit):
    """Of one file. The first has a verdict."""
    judged, other = make_audit(LINES), make_audit(LINES)
    record(judged, [1], "right", "Auditor")
    return judged, other


@pytest.mark.slow
def test_an_audit_is_renamed_and_deleted_by_its_name_and_verdicts(tab, two_audits, settle):
    judged, other = two_audits
    tab.goto(f"/?audit={other.path.name}")
    tab.locator(f".st-key-rename-{judged.path.name} button").click()
    tab.get_by_role("dialog").get_by_label("Name", exact=True).fill("March, *checked*")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("March, *checked*")).to_be_visible()
    assert AuditFolder(judged.path).name == "March, *checked*"

    settle(tab)
    tab.locator(f".st-key-delete-{judged.path.name} button").click()
    expect(tab.get_by_role("dialog")).to_contain_text("March, *checked*")
    expect(tab.get_by_role("dialog")).to_contain_text("1 verdict ·")
    tab.get_by_role("button", name="Delete for good").dblclick(delay=30)
    expect(tab.get_by_text("March, *checked*")).to_have_count(0)
    settle(tab)
    assert not judged.path.exists()
    assert tab.url.endswith(f"audit={other.path.name}")


def delete(page, audit):
    page.button(f"delete-{audit.path.name}").click().run()
    # AppTest draws the whole page again, so the dialog must be opened in the same run.
    next(button for button in page.button if button.label == "Delete for good").click()
    page.button(f"delete-{audit.path.name}").click().run()


@pytest.mark.parametrize(("owner", "locked"), [("a@x.org", False), ("b@x.org", True), (None, True)])
def test_only_its_owner_undoes_a_shared_audits_work(draw, two_audits, monkeypatch, owner, locked):
    earlier, audit = two_audits
    follow(audit := audit.update(owner=owner), earlier)
    audit.tasks.write(Status("cancelled", "attack"))
    monkeypatch.setattr(access, "is_shared", lambda: True)
    monkeypatch.setattr(access, "signed_in", lambda: "a@x.org")
    monkeypatch.setattr(access, "_access", lambda: access._Access(allowed={"a@x.org", "b@x.org"}))
    buttons = {button.label: button.disabled for button in draw("triage", audit).button}
    assert buttons["Undo the carry"] == buttons["Dismiss"] == locked
    assert (f"delete-{audit.path.name}" in {b.key for b in draw("upload").button}) != locked


def test_deleting_another_audit_keeps_the_session(draw, two_audits):
    judged, other = two_audits
    page = draw("upload", other)
    page.session_state["chosen elsewhere"] = "kept"
    delete(page, judged)
    assert not judged.path.exists()
    assert page.session_state["audit"] == other.path.name
    assert page.session_state["chosen elsewhere"] == "kept"


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        ("audit.json", "audit.json is damaged"),
        (f"results/*/{SUMMARY.name}.json", "does not open"),
        ("status.json", "status.json is damaged"),
        ("verdicts.sqlite", "verdicts that can't be read"),
    ],
)
def test_a_damaged_audit_says_so_and_can_be_deleted(draw, two_audits, pattern, said):
    judged, other = two_audits
    (path,) = judged.path.glob(pattern)
    path.write_text('{"cut short' * 20)
    page = draw("upload")
    assert any(said in each.value.replace("\\", "") for each in [*page.error, *page.caption])
    assert page.button(f"open-{other.path.name}")
    delete(page, judged)
    assert not judged.path.exists() and other.queue() is not None


@pytest.mark.parametrize("task", ["audit", "zero_shot"])
def test_a_task_that_sends_reviews_is_resumed_only_with_consent(make_audit, draw, task):
    server, audit = "http://127.0.0.1:9/v1", make_audit(LINES)
    judge = server if task == "audit" else "auto"
    audit.update(run=replace(audit.run, settings=replace(audit.settings, judge=judge)))
    audit.tasks.write(Status("cancelled", task, {} if task == "audit" else {"endpoint": server}))
    page = draw("summary", audit)
    assert page.button(f"resume-{task}").disabled
    page.checkbox(f"consent-{task}-{server}").check().run()
    assert not page.button(f"resume-{task}").disabled

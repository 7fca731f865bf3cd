import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

from starlint.core import jobs
from starlint.core.judging.verdicts import record, standing_verdicts
from starlint.core.store.folder import list_audits
from starlint.core.store.home import audits_folder, models_folder

SMALL = "rating,text\n5,Works well.\n5,Awful junk.\n1,Useless.\n"


class SlowConnection:
    """Stands between a tab and the server, and can hold back what the server sends."""

    def __init__(self, tab):
        self.held = None
        tab.route_web_socket("**/stream", self.connect)

    def connect(self, browser):
        self.browser = browser
        browser.connect_to_server().on_message(
            lambda message: (
                browser.send(message) if self.held is None else self.held.append(message)
            )
        )

    @contextmanager
    def holding(self):
        self.held = []
        yield self.held
        while self.held:
            self.browser.send(self.held.pop(0))
        self.held = None


@pytest.fixture
def new_audits(home):
    """Lists the audits made since the test began, and removes them after it."""
    before = {audit.path for audit in list_audits(audits_folder())}

    def made():
        return [audit for audit in list_audits(audits_folder()) if audit.path not in before]

    yield made
    for audit in made():
        shutil.rmtree(audit.path, ignore_errors=True)


@pytest.fixture
def upload(draw, monkeypatch, new_audits):
    """Drops a file on Upload. Its audit is set up, and its job is not run."""
    monkeypatch.setattr(jobs, "start", lambda audit: None)
    monkeypatch.setattr("streamlit.switch_page", lambda *arguments, **options: None)
    return lambda content: draw("upload").file_uploader[0].upload("a.csv", content.encode()).run()


def promises(page):
    return " ".join([*(each.value for each in page.markdown), *page.radio[0].proto.captions])


def test_a_column_of_splits_can_be_chosen(upload, new_audits):
    page = upload("rating,text,part\n5,Works well.,train\n1,Useless.,test\n")
    (split,) = (box for box in page.selectbox if "splits" in box.label)
    assert split.options == ["part"]
    split.select("part").run().button("start").click().run()
    assert [audit.settings.split for audit in new_audits()] == ["part"]


def test_only_a_small_file_is_told_that_it_gets_no_map(upload, short_export):
    small, large = promises(upload(SMALL)), promises(upload(short_export.read_text("utf-8")))
    assert "no map, surprise scores or attacks" in small and "draws the map" not in small
    assert "no map" not in large and "draws the map" in large


def test_a_second_press_of_start_makes_no_second_audit(upload, new_audits):
    page = upload(SMALL)
    for _ in range(2):
        page.button("start").click().run()
    assert len(new_audits()) == 1
    page.run().button("start").click().run()  # Back on Upload later, the file can be audited again.
    assert len(new_audits()) == 2


def test_a_new_audit_follows_the_chosen_one(make_audit, upload, new_audits):
    earlier = make_audit([(5, "Works well.", 0.9), (5, "Awful junk.", -0.9)])
    record(earlier, [1], "right", "Auditor")
    page = upload(SMALL)
    page.selectbox("follow").select(earlier.path.name)
    page.button("start").click().run()
    later = new_audits()[0]
    assert later.after == earlier.path
    assert standing_verdicts(later)["review"].tolist() == [1]


def test_an_audit_on_another_scale_cannot_be_followed(make_audit, upload, new_audits):
    earlier = make_audit([(5, "Works well.", 0.9), (5, "Awful junk.", -0.9)])
    page = upload("rating,text\n10,Works well.\n8,Awful junk.\n1,Useless.\n")
    page.selectbox("follow").select(earlier.path.name)
    assert "scale" in page.button("start").click().run().error[0].value
    assert [audit.path for audit in new_audits()] == [earlier.path]


@pytest.mark.slow
def test_a_double_click_starts_one_audit_whose_model_can_be_corrected(
    tab, tiny_models, new_audits, settle
):
    shutil.copytree(tiny_models.judge, models_folder() / "tiny", dirs_exist_ok=True)
    (models_folder() / "tinny").mkdir(exist_ok=True)
    tab.set_viewport_size({"width": 1280, "height": 800})
    connection = SlowConnection(tab)
    tab.goto("/")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": SMALL.encode()}
    tab.locator("input[type=file]").set_input_files(file)
    start = tab.get_by_role("button", name="Start audit")
    for shown in (start, tab.get_by_text("no map, surprise scores or attacks")):
        expect(shown).to_be_in_viewport(ratio=1)

    def name_judge(fields, name):
        tab.get_by_text(fields, exact=True).click()
        tab.get_by_role("textbox", name="Judge of the suspects").fill(name)
        tab.keyboard.press("Enter")
        settle(tab)

    name_judge("Models", "tinny")
    with connection.holding() as held:
        start.dblclick(delay=40)
        # One more arrives when the server has gone on to Triage, and the browser has not.
        while not any(b"Cancel" in message or b"audit failed" in message for message in held):
            tab.wait_for_timeout(50)
        tab.wait_for_timeout(500)
        start.click()
    expect(tab.get_by_text("The audit failed.")).to_be_visible()
    assert len(new_audits()) == 1
    tab.get_by_role("button", name="Resume").dblclick(delay=40)
    expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
    expect(tab.get_by_text("The audit failed.")).to_be_visible()
    expect(tab.get_by_text("busy")).to_have_count(0)

    name_judge("Choose other models", "tiny")
    tab.get_by_role("button", name="Run with these models").dblclick(delay=40)
    expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
    expect(tab.get_by_role("button", name="Cancel")).to_have_count(0, timeout=300_000)
    (audit,) = new_audits()
    assert audit.status().state == "done"
    assert pd.read_csv(audit.path / "queue.csv")["text"][0] == "Awful junk."

import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

from starlint.core.home import audits_folder, choices_folder, models_folder
from starlint.core.jobs import background
from starlint.core.reviews import forget
from starlint.core.store.folder import list_audits
from starlint.core.verdicts.log import record, standing_verdicts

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
    monkeypatch.setattr(background, "start", lambda audit: None)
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


def field(page, label):
    fields = [*page.selectbox, *page.multiselect, *page.number_input]
    return next(each for each in fields if each.label.startswith(label))


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    """Corrections are remembered, and must not reach other tests."""
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))


def test_start_takes_the_corrections_on_screen(own_home, upload, new_audits):
    page = upload("rating,text,shelf\n5,Works well.,A\n1,Useless.,B\n")
    field(page, "Highest").set_value(10)
    field(page, "Author").select("shelf")
    page.button("start").click().run()
    (reading,) = (audit.reading for audit in new_audits())
    assert (reading.scale.high, reading.author_column) == (10, "shelf")


@pytest.mark.parametrize(("label", "wrong", "right"), [("Lowest", 7, 0), ("Text", [], ["text"])])
def test_a_correction_that_fails_stops_start_and_can_be_mended(
    own_home, upload, new_audits, label, wrong, right
):
    page = upload(SMALL)
    page.radio[0].set_value("thorough").run()
    field(page, label).set_value(wrong)
    page.button("start").click().run()
    assert page.error and page.button("start").disabled and not new_audits()
    field(page, label).set_value(right).run()
    page.button("start").click().run()
    assert [audit.settings.effort for audit in new_audits()] == ["thorough"]


def test_the_effort_and_the_split_outlast_a_correction(own_home, upload, new_audits, short_export):
    page = upload(short_export.read_text("utf-8"))
    page.radio[0].set_value("quick")
    field(page, "Column of training").select("author").run()
    field(page, "Text").set_value(["title"]).run()
    field(page, "Date").select("").run()
    page.button("start").click().run()
    (audit,) = new_audits()
    assert (audit.reading.text_columns, audit.reading.date_column) == (("title",), None)
    assert (audit.settings.effort, audit.settings.split) == ("quick", "author")


def test_the_models_and_the_effort_outlast_a_file_that_fails(upload, new_audits):
    page = upload(SMALL)
    page.radio[0].set_value("quick")
    next(each for each in page.text_input if "Judge" in each.label).input("shop/judge").run()
    assert not page.file_uploader[0].upload("b.pdf", b"%PDF-1.7").run().radio
    page.file_uploader[0].upload("a.csv", SMALL.encode()).run()
    page.button("start").click().run()
    (audit,) = new_audits()
    assert (audit.settings.effort, audit.settings.judge) == ("quick", "shop/judge")


def test_another_rating_column_brings_its_own_scale(own_home, upload, new_audits):
    page = upload("rating,text,mood\n5,Works well.,Mainio\n1,Useless.,Kehno\n")
    field(page, "Highest").set_value(10).run()
    field(page, "Rating").select("mood").run()
    for answer in ("Kehno", "Mainio"):
        assert page.button("start").disabled
        field(page, "Choose the answers").select(answer).run()
    page.button("start").click().run()
    assert [audit.reading.scale.labels for audit in new_audits()] == [("Kehno", "Mainio")]


@pytest.mark.slow
def test_corrections_outlast_another_file_and_count_while_still_being_typed(
    tab, new_audits, settle
):
    tab.goto("/")
    content = b"mark,remark\n5,Works well.\n5,Awful junk.\n1,Useless.\n"
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
    tab.locator("input[type=file]").set_input_files(file)
    tab.get_by_text("Correct the reading").click()
    settle(tab)
    tab.get_by_label("Lowest rating").fill("0")
    tab.keyboard.press("Enter")
    settle(tab)
    tab.locator("input[type=file]").set_input_files(file | {"name": "b.csv"})
    expect(tab.get_by_text("6 of 6 rows")).to_be_visible()
    settle(tab)
    tab.get_by_label("Highest rating").fill("10")
    tab.get_by_role("button", name="Start audit").click()
    tab.get_by_role("button", name="Cancel").click()
    (audit,) = new_audits()
    forget(audit.reading.columns, choices_folder())
    assert (audit.reading.scale.low, audit.reading.scale.high) == (0, 10)
    expect(tab.get_by_text("was cancelled")).to_be_visible()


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

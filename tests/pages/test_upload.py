import pytest
from playwright.sync_api import expect

from starlint.core.home import audits_folder, choices_folder
from starlint.core.reviews import Choices, remember
from starlint.core.store.folder import list_audits


@pytest.fixture
def upload(draw, tmp_path, monkeypatch):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))

    def drop(content, name="shop.csv"):
        page = draw("upload")
        page.file_uploader[0].upload(name, content.encode()).run()
        assert not page.exception
        return page

    return drop


def click(page, label):
    next(button for button in page.button if button.label == label).click().run()
    assert not page.exception


def test_the_reading_is_shown_with_the_expected_times(upload):
    page = upload("stars;comment\n5;Works well.\n1;Junk.\n2;\n")
    assert "**2 of 3 rows** can be audited." in [text.value for text in page.markdown]
    assert page.dataframe[0].value["In your file"].tolist()[:3] == ["comment", "stars", "1 to 5"]
    assert all("min" in caption for caption in page.radio[0].proto.captions)


def test_a_file_that_cannot_be_read_gets_its_message_and_no_audit(upload):
    assert "PDF" in upload("%PDF-1.7").error[0].value
    assert not list_audits(audits_folder())


def test_two_plausible_ratings_are_asked_about(upload):
    rows = "".join(f"{n % 5 + 1},{n * 3 % 5 + 1},Review number {n} of a lamp\n" for n in range(30))
    page = upload(f"rating,stars,text\n{rows}")
    assert "rating" in page.warning[0].value and "stars" in page.warning[0].value
    page.selectbox[0].select("stars")
    click(page, "Read it this way")
    assert page.dataframe[0].value["In your file"][1] == "stars"


@pytest.mark.parametrize("typed", ["/etc", "../models", "..", "~", "core"])
def test_a_typed_model_is_never_a_path(upload, typed):
    page = upload("stars;comment\n5;Works well.\n1;Junk.\n")
    page.text_input[0].input(typed)
    click(page, "Start audit")
    assert "is not a model" in page.error[0].value
    assert not list_audits(audits_folder())


GOOD = "stars;comment\n5;Works well.\n1;Junk.\n"


def test_a_good_file_after_a_bad_one_is_read(tab, settle):
    tab.goto("/")
    for name, content, shown in [("a.pdf", "%PDF-1.7", "is a PDF"), ("b.csv", GOOD, "2 of 2 rows")]:
        settle(tab)
        file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
        tab.locator("input[type=file]").set_input_files(file)
        expect(tab.get_by_text(shown)).to_be_visible()
    expect(tab.get_by_text("a.pdf was left out. a.pdf is a PDF")).to_be_visible()


@pytest.mark.parametrize("bad", [b"%PDF-1.7", b"", b"sku;price\nA;1.5\nB;20\n"])
def test_good_files_dropped_with_a_bad_one_are_read(upload, bad):
    page = upload(GOOD)
    page.file_uploader[0].upload("a.csv", GOOD.encode()).upload("bad.csv", bad)
    page.file_uploader[0].upload("b.csv", b"stars;comment\n4;Nice lamp.\n").run()
    assert "**3 of 3 rows** can be audited." in [text.value for text in page.markdown]
    notes = [note.value.replace("\\", "") for note in page.info]
    assert [note.split()[0] for note in notes if "was left out" in note] == ["bad.csv"]


def test_readable_files_that_do_not_fit_each_other_are_refused(upload):
    page = upload(GOOD)
    page.file_uploader[0].upload("a.csv", GOOD.encode())
    page.file_uploader[0].upload("b.csv", b"rating,text\n5,Nice lamp.\n1,Junk.\n")
    page.file_uploader[0].upload("c.pdf", b"%PDF-1.7").run()
    assert "different columns" in page.error[0].value and not page.radio


def test_messages_name_no_flag_and_no_folder(upload):
    content = b"stars;comment\n5;Works well.\n4;Fine lamp.\n"
    page = upload(GOOD)
    page.file_uploader[0].upload("shop.csv", content).upload("shop.csv", content).run()
    notes = " ".join(note.value for note in page.info).replace("\\", "")
    assert "shop (2).csv is a copy of shop.csv" in notes and "set the scale." in notes
    assert "--" not in upload("stars;price\n5;1\n").warning[0].value.replace("\\", "")


def test_answers_are_put_in_order(upload):
    page = upload("rating;comment\nMainio;Works well.\nKehno;Junk.\n")
    page.multiselect[0].select("Kehno").select("Mainio")
    click(page, "Read it this way")
    assert page.dataframe[0].value["In your file"][2] == "Kehno to Mainio"


def test_the_encoding_can_be_chosen(upload):
    page = upload("stars;comment\n5;Café lamp.\n1;Junk.\n")
    next(box for box in page.selectbox if box.label == "Encoding").select("cp1252").run()
    assert page.dataframe[1].value["Text"][0] == "CafÃ© lamp."


def test_remembered_choices_are_listed_and_can_be_forgotten(upload):
    remember(Choices(scale=(0, 10)), ["stars", "comment"], choices_folder(), "march.csv")
    page = upload(GOOD)
    assert "march.csv with these columns were applied: scale 0 to 10" in page.info[0].value.replace(
        "\\", ""
    )
    click(page, "Forget the earlier choices")
    for shown in (page, upload(GOOD)):
        assert shown.dataframe[0].value["In your file"][2] == "1 to 5"


def test_a_server_is_the_judge_only_with_consent_for_that_address(upload):
    def start():
        return next(button for button in page.button if button.label == "Start audit")

    def name_judge(judge):
        next(field for field in page.text_input if "Judge" in field.label).input(judge).run()

    page = upload("stars;comment\n5;Works well.\n1;Junk.\n")
    name_judge("http://127.0.0.1:9/v1#small")
    assert start().disabled
    next(box for box in page.checkbox if box.label.startswith("Send")).check().run()
    assert not start().disabled
    name_judge("http://127.0.0.1:10/v1")
    assert start().disabled

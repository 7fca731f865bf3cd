import pytest

from starlint.core.store.folder import list_audits
from starlint.core.store.home import audits_folder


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

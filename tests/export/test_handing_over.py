import io

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from starlint import open_audit
from starlint.core.cli import main
from starlint.core.export.cleaning import respelled
from starlint.core.reviews import Scale
from starlint.core.store.results import SUMMARY
from starlint.core.verdicts.log import record

MARKUP = '</script><img src=x onerror="window.ran=1"> {{ 7*7 }} **bold**'


@pytest.fixture
def judged(make_audit):
    audit = make_audit(
        [("5/5", MARKUP, -1), ("5/5", "=1+1 broke", -1), ("2/5", "Poor", -0.5), ("4/5", "", 0)],
        author=["reader_81", "reader_82", "reader_83", "reader_84"],
        product=MARKUP,
        order=["007", "008", "009", "010"],
    )
    record(audit, [0], "mismatch", "A", 2, note="@note")
    return audit


def table(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def test_the_export_has_every_row_and_column_with_scores_and_verdicts(judged):
    found = table(open_audit(judged.path).scored_copy(".csv").content)
    assert found.columns[:5].tolist() == judged.original().columns.tolist()
    assert found["order"].tolist() == ["007", "008", "009", "010"]
    assert found["starlint_verdict"].tolist() == ["mismatch", "", "", ""]
    assert found["starlint_skipped"].tolist() == ["", "", "", "no text"]
    assert (found["text"][1], found["starlint_note"][0]) == ("'=1+1 broke", "'@note")


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl"])
def test_formats_for_programs_have_typed_scores_and_unguarded_text(judged, suffix):
    stream = io.BytesIO(open_audit(judged.path).scored_copy(suffix).content)
    found = (
        pd.read_parquet(stream)
        if suffix == ".parquet"
        else pd.read_json(stream, lines=True, dtype=False)
    )
    assert found.loc[1, ["text", "order", "starlint_row"]].tolist() == ["=1+1 broke", "008", 2]
    assert found["starlint_corrected_rating"][0] == 2


def test_a_cleaned_copy_changes_confirmed_ratings_and_nothing_else(judged):
    sheet = openpyxl.load_workbook(
        io.BytesIO(open_audit(judged.path).cleaned_copy(".xlsx").content)
    ).active
    expected = judged.original().assign(rating=["2/5", "5/5", "2/5", "4/5"])
    assert [[cell or "" for cell in row] for row in sheet.values][1:] == expected.values.tolist()
    assert not [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


@pytest.mark.parametrize(
    ("cell", "new"),
    [
        ("5,0", "2,0"),
        ("★★★★★", "★★☆☆☆"),
        ("5.0 out of 5 stars", "2.0 out of 5 stars"),
        ("5 - Great", "2"),
        ("FIVE", "TWO"),
        ("One Star", "Two Stars"),
    ],
)
def test_a_corrected_rating_is_spelled_as_the_file_spells(cell, new):
    assert respelled(2, cell, Scale(1, 5)) == new


def test_authors_are_named_only_on_request(judged):
    assert "reader_81" not in open_audit(judged.path).report_html()
    assert "reader_81" in open_audit(judged.path).report_html(authors=True)


@pytest.mark.slow
def test_the_report_opens_offline_and_shows_markup_as_text(judged, tmp_path, browser):
    assert main(["report", str(judged.path), "--out", str(tmp_path / "report.html")]) == 0
    with browser.new_context(offline=True) as context:
        tab, requests = context.new_page(), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "report.html").as_uri())
        expect(tab.locator("#products .main-svg").first).to_be_visible()
        expect(tab.locator("blockquote").first).to_contain_text(MARKUP)
        expect(tab.get_by_text(judged.reading.digest)).to_be_visible()
        assert tab.evaluate("window.ran") is None
        assert len(requests) == 1


@pytest.mark.parametrize(("name", "cause"), [("report.pdf", "ends in"), ("queue.csv", "own files")])
def test_a_bad_target_is_refused(judged, capsys, name, cause):
    assert main(["report", str(judged.path), "--out", str(judged.path / name)]) == 2
    assert cause in capsys.readouterr().err


def test_the_reports_notes_name_no_flag(judged):
    summary = judged.summary() | {"notes": ["If that is wrong, set the scale (--scale LOW HIGH)."]}
    judged.results.write(SUMMARY, summary)
    assert "<li>If that is wrong, set the scale.</li>" in open_audit(judged.path).report_html()

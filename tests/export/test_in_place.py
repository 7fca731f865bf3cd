"""The cleaned and exact copies. Each must equal the file saved with the new ratings."""

import csv
import gzip
import io
import json
import os
import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import starlint
from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.export.sheet_edits import rezipped
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.reviews import Source, read_export
from starlint.core.settings import Settings
from starlint.core.store.sources import source_names, sources_path
from starlint.core.verdicts.log import record
from tests.archives import zipped

TESTS = Path(__file__).parents[1]
TEXTS = ["A lovely lamp, 5 of 5", "Broke on day 1", "- sturdy\n- très bright", "Too dim; 2 bulbs"]


def opened(audit):
    return starlint.open_audit(audit.path)


@pytest.fixture
def corrected(tmp_path):
    """An audit of files, each a name and its bytes, with new ratings for some of its reviews."""

    def make(files, corrections):
        export = read_export([Source(name, content) for name, content in files.items()])
        out = tmp_path / f"audit-{len(list(tmp_path.iterdir()))}"
        audit = prepare_audit(out, export, Settings("quick", model="none"))
        for review, rating in corrections.items():
            record(audit, [review], "mismatch", "Ana", rating)
        return audit

    return make


def frame(ratings):
    return pd.DataFrame({"id": [5, 1, 4, 2], "text": TEXTS, "stars": ratings, "votes": 5})


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name).to_python(False) for name in book.sheet_names}


SPELLINGS = [
    lambda n: n,
    float,
    "{:.1f} out of 5 stars".format,
    "{},0".format,
    " {} ".format,
    lambda n: ["ONE", "TWO", "THREE", "FOUR", "FIVE"][n - 1],
    lambda n: json.dumps([{"rating": n}]),
]
WORDS = ["good", "5", "1", "dim,", "très;", '"warm"', "5€", "=1+1", "new\nline", "NA", "a|b", "\\"]
CASES = st.fixed_dictionaries(
    {
        "reviews": st.lists(
            st.tuples(
                st.sampled_from([1, 2, 4, 5]),
                st.lists(st.sampled_from(WORDS), max_size=5),
                st.booleans(),
            ),
            min_size=1,
            max_size=8,
        ),
        "spelling": st.sampled_from(SPELLINGS),
        "layout": st.sampled_from([",", ",", ";", "\t", "|", "json", "lines", "nested", "columns"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        "title": st.sampled_from([[], [["Export of 5 March"], []]]),
        "order": st.permutations(range(4)),
    }
)


def saved(case, flip):
    names = [["id", "review text", "star rating", "votes"][i] for i in case["order"]]
    rows = []
    for rating, words, wrong in [(5, [], False), (1, [], False), *case["reviews"]]:
        cell = case["spelling"](6 - rating if wrong and flip else rating)
        cells = [rating, " ".join(["The lamp is", *words]), cell, rating]
        rows.append([cells[i] for i in case["order"]])
    records, out = [dict(zip(names, row, strict=True)) for row in rows], io.StringIO()
    documents = {
        "json": [records],
        "lines": records,
        "nested": [{"count": 5, "shop": {"reviews": [{"node": each} for each in records]}}],
        "columns": [dict(zip(names, zip(*rows, strict=True), strict=True))],
    }
    for document in documents.get(case["layout"], []):
        out.write(json.dumps(document, ensure_ascii=False) + case["line_end"])
    if case["layout"] not in documents:
        writer = csv.writer(
            out, delimiter=case["layout"], quoting=case["quoting"], lineterminator=case["line_end"]
        )
        writer.writerows([*case["title"], names, rows[0], [], *rows[1:]])
    return out.getvalue().encode(case["encoding"])


@settings(
    max_examples=60 if os.environ.get("CI") else 12,
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(case=CASES)
def test_an_exact_copy_is_the_file_as_it_would_have_been_saved_with_the_new_ratings(
    corrected, case
):
    wrong = {n: 6 - rating for n, (rating, _, flip) in enumerate(case["reviews"], 2) if flip}
    audit = corrected({"export": saved(case, flip=False)}, wrong)
    own = Path(source_names(audit)[0]).suffix
    assert opened(audit).cleaned_copy(own, exact=True).content == saved(case, flip=True)


def test_a_cleaned_csv_keeps_its_format_and_guards_against_formulas(corrected):
    rows = 'Avis\r\nnote;texte;prix\r\n{};"{}=1+1; très cassé";-1,50\r\n1;{}@vous: très déçu;NA\r\n'
    audit = corrected({"a.csv": rows.format(5, "", "").encode("cp1252")}, {0: 1})
    assert opened(audit).cleaned_copy(".csv").content == rows.format(1, "'", "'").encode("cp1252")


@pytest.mark.parametrize(
    "rows",
    [
        'text,label\n"Junk, positive ly",{}\nLovely,positive\nDim,negative\n',
        'text,label\n"""Junk, it is"",{}"\n"Lovely,positive"\n"Dim,negative"\n',
        'text,label\n"A \\"positive\\" junk",{}\nLovely,positive\nDim,negative\n',
        'text\tlabel\n"Junk\t{}\nLovely\tpositive\nDim 12"\tnegative\n',
    ],
)
def test_odd_quoting_and_worded_ratings_come_back(corrected, rows):
    audit = corrected({"a.csv": rows.format("positive").encode()}, {0: 0})
    assert (
        opened(audit).cleaned_copy(".csv", exact=True).content == rows.format("negative").encode()
    )


def workbook(first_rating):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "About"
    book.active.append(["Mean", "=AVERAGE(Reviews!C4:C9)"])
    sheet = book.create_sheet("Reviews")
    day = datetime(2024, 3, 4)
    for row in (["March"], [], ["date", "text", "stars", "paid", "price"]):
        sheet.append(row)
    for text, rating in zip(TEXTS, [first_rating, 1, 4, 2], strict=True):
        sheet.append([day, text, rating, True, 1.1])
    sheet["C4"].number_format = "0.0"
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("kind", [int, str])
def test_a_workbook_keeps_its_sheets_types_styles_and_formulas(corrected, kind):
    def cells(content):
        book = openpyxl.load_workbook(io.BytesIO(content))
        return [(s.title, c.value, c.number_format) for s in book for row in s for c in row]

    audit = corrected({"a.xlsx": workbook(kind(5))}, {0: 1})
    assert cells(opened(audit).cleaned_copy(".xlsx").content) == cells(workbook(kind(1)))


def test_a_strict_workbook_is_read_and_handed_back(corrected):
    parts = {
        name: xml.replace(
            b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
        ).replace(
            b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument"
        )
        for name, xml in unzipped(workbook(5)).items()
    }
    audit = corrected({"a.xlsx": zipped(parts)}, {0: 1})
    assert sheets(opened(audit).cleaned_copy(".xlsx", exact=True).content) == sheets(workbook(1))


def test_a_rating_that_is_a_formula_gives_values_or_a_refusal(corrected):
    path = "xl/worksheets/sheet2.xml"
    xml = unzipped(workbook(5))[path].replace(b"<v>5</v>", b"<f>2+3</f><v>5</v>")
    audit = corrected({"a.xlsx": rezipped(workbook(5), {path: xml})}, {0: 1})
    copy = opened(audit).cleaned_copy(".xlsx")
    assert sheets(copy.content)["Reviews"] == sheets(workbook(1))["Reviews"]
    assert "without formatting or formulas" in copy.notes[-1]
    with pytest.raises(StarlintError, match="ratings are formulas"):
        opened(audit).cleaned_copy(".xlsx", exact=True)


def test_an_old_workbook_comes_back_as_a_new_one(corrected):
    content = (TESTS / "reviews" / "lamps.xls").read_bytes()
    audit, wanted = corrected({"a.xls": content}, {0: 1}), sheets(content)
    wanted["Reviews"][1][2] = 1
    assert (
        sheets(opened(audit).cleaned_copy(opened(audit).copy_options().own_suffix).content)
        == wanted
    )
    with pytest.raises(StarlintError, match=r"can't write the format of a\.xls"):
        opened(audit).cleaned_copy(".xls", exact=True)


def test_an_open_document_with_repeated_rows_and_cells(corrected):
    def cell(value, repeats=1):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return (
            f'<table:table-cell table:number-columns-repeated="{repeats}" '
            f'office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'
        )

    rows = [(1, cell("text") + cell("votes") + cell("stars")), (3, cell("Junk") + cell(5, 2))]
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'
        for repeats, cells in [*rows, (1, cell("Too dim") + cell(1, 2))]
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="R">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    audit = corrected({"a.ods": zipped(parts)}, {1: 2})
    found = sheets(opened(audit).cleaned_copy(".ods", exact=True).content)["R"]
    assert [row[1:] for row in found[1:]] == [[5, 5], [5, 2], [5, 5], [1, 1]]


@pytest.mark.parametrize("shape", ["int8", "float32", "category", "nested"])
def test_parquet_keeps_its_schema(corrected, shape):
    def table(ratings):
        if shape == "nested":
            return pd.DataFrame({"n": 1, "review": frame(ratings).to_dict("records")})
        return frame(list(map(str, ratings))).astype({"stars": shape}).set_axis([7, 3, 9, 8])

    audit = corrected({"a.parquet": table([5, 1, 5, 2]).to_parquet()}, {0: 1})
    found = pd.read_parquet(io.BytesIO(opened(audit).cleaned_copy(".parquet").content))
    pd.testing.assert_frame_equal(found, table([1, 1, 5, 2]), check_categorical=False)


def test_archives_and_several_files_come_back_as_they_were_packed(corrected):
    old, new = (frame([n, 1, 4, 2]).to_csv(index=False).encode() for n in (5, 1))
    audit = corrected({"a.csv.gz": gzip.compress(old)}, {0: 1})
    assert gzip.decompress(opened(audit).cleaned_copy(".gz", exact=True).content) == new
    assert opened(audit).cleaned_copy(".csv", exact=True).content == new
    files = {"a.csv": old, "b.csv": old}
    for given_files in (files, {"all.zip": zipped(files | {"logo.png": b"x"})}):
        audit = corrected(given_files, {4: 1})
        found = unzipped(opened(audit).cleaned_copy(".zip", exact=True).content)
        assert (found["a.csv"], found["b.csv"]) == (old, new)
    assert found["logo.png"] == b"x"
    with pytest.raises(StarlintError, match=r"End its name in \.zip"):
        opened(audit).cleaned_copy(".csv", exact=True)


@pytest.mark.parametrize("name", ["shop.csv", "semicolons_1252.csv", "formula_lookalikes.csv"])
def test_the_shared_files_differ_in_one_byte(corrected, shared, name):
    content = (shared / "round_trip" / name).read_bytes()
    records = read_export([Source(name, content)]).records
    audit = corrected({name: content}, {records.rating.idxmax(): 1})
    pairs = zip(content, opened(audit).cleaned_copy(".csv", exact=True).content, strict=True)
    assert [bytes(pair) for pair in pairs if pair[0] != pair[1]] == [b"51"]


CSV = frame([5, 1, 4, 2]).to_csv(index=False).encode()


def test_a_copy_with_nothing_to_correct_says_so(corrected, tmp_path, capsys):
    audit, out = corrected({"a.csv": CSV}, {}), tmp_path / "same.csv"
    assert main(["report", str(audit.path), "--out", str(out), "--cleaned", "--exact"]) == 0
    assert "no rating was changed" in capsys.readouterr().err
    assert out.read_bytes() == CSV
    with pytest.warns(UserWarning, match="no rating was changed"):
        starlint.open_audit(audit.path).report(tmp_path / "other.jsonl", cleaned=True)


@pytest.mark.parametrize("how", [os.rename, os.link, os.symlink])
@pytest.mark.parametrize("others", [{}, {"b.csv": CSV + b"3,Fine lamp,3,0\n"}])
def test_the_export_is_not_replaced_under_another_name(corrected, tmp_path, how, others):
    audit = starlint.open_audit(corrected({"a.csv": CSV} | others, {0: 1}).path)
    (tmp_path / "a.csv").write_bytes(CSV)
    how(tmp_path / "a.csv", tmp_path / "new.csv")
    with pytest.raises(StarlintError, match="export that was audited"):
        audit.report(tmp_path / "new.csv", cleaned=True)
    assert (tmp_path / "new.csv").read_bytes() == CSV


def test_an_audit_without_the_bytes_gives_a_table_until_it_is_run_again(corrected):
    audit = corrected({"a.csv": CSV}, {0: 1})
    sources_path(audit).unlink()
    assert pd.read_csv(io.BytesIO(opened(audit).cleaned_copy(".csv").content)).stars[0] == 1
    with pytest.raises(StarlintError, match="Audit the same file into its folder again"):
        opened(audit).cleaned_copy(".csv", exact=True)
    prepare_audit(audit.path, read_export([Source("a.csv", CSV)]), audit.settings)
    assert opened(audit).cleaned_copy(".csv", exact=True).content == CSV.replace(b'5",5', b'5",1')


def test_deleting_an_audit_removes_the_bytes_and_no_file_of_the_users(corrected):
    audit = corrected({"a.csv": CSV}, {})
    shutil.copy(sources_path(audit), audit.path / "export.zip")
    starlint.open_audit(audit.path).delete()
    assert [path.name for path in audit.path.iterdir()] == ["export.zip"]

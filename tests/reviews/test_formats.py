import gzip
import io
import json
from dataclasses import asdict
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from pydantic import TypeAdapter

from starlint.core.errors import StarlintError
from starlint.core.reviews import ParseReport, Source, UnreadableFile, formats, read_export
from starlint.core.reviews.gathering import gather_again
from tests.archives import zipped

REVIEWS = [
    {"stars": 5, "comment": "Bright, warm light."},
    {"stars": 1, "comment": 'The "steel" arm bent.'},
    {"stars": 3, "comment": "None"},
]
FRAME = pd.DataFrame(REVIEWS)
CSV = FRAME.to_csv(index=False)
ROWS = [["stars", "comment"], *[list(review.values()) for review in REVIEWS]]


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def nested(review):
    return {
        "node": {
            "rating": {"value": review["stars"], "max": 5},
            "body": {"text": review["comment"]},
        }
    }


SAVED = {
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"a/r.csv": CSV, "__MACOSX/._r.csv": b"\0\5", "readme.txt": "Thank you."}),
    "zipped workbook": zipped({"r.xlsx": workbook(R=ROWS)}),
    "excel": workbook(R=ROWS),
    "excel with title and margin": workbook(
        R=[["March"], ["Made", "2024-04-01"], [], *[[None, *r] for r in ROWS]]
    ),
    "excel with a summary": workbook(
        Sum=[["stars", "count"], *[[n, 1] for n in range(1, 6)]], R=ROWS
    ),
    "parquet": FRAME.to_parquet(),
    "nested parquet": pd.DataFrame({"review": REVIEWS}).to_parquet(),
    "json list": json.dumps(REVIEWS, indent=2),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json by column": FRAME.to_json(),
    "json by id": FRAME.to_json(orient="index"),
    "json split": FRAME.to_json(orient="split"),
    "json lists": json.dumps(FRAME.to_dict("list")),
    "json rows": json.dumps(ROWS),
    "json envelope": json.dumps({"ok": True, "data": {"edges": [nested(r) for r in REVIEWS]}}),
    "json pages": "\n".join(json.dumps({"page": i, "items": [r]}) for i, r in enumerate(REVIEWS)),
    "json with rated replies": json.dumps(
        {"reviews": [r | {"replies": REVIEWS * 2} for r in REVIEWS]}
    ),
    "numbered by pandas": FRAME.set_axis([0, 1], axis=1).to_csv(),
    "json with photos": json.dumps(
        [r | {"photos": [{"url": "a", "text": "b"}] * 4} for r in REVIEWS]
    ),
    "backslash quotes": CSV.replace('""', '\\"'),
    "bare tabs": "".join(f"{stars}\t{comment}\n" for stars, comment in ROWS),
    "unquoted commas": "".join(f"{stars},{comment}\n" for stars, comment in ROWS),
    "declared separator": "sep=|\n" + FRAME.to_csv(index=False, sep="|"),
    "padded quotes": 'stars , comment\n5 , "Bright, warm light." \n'
    '1 , "The ""steel"" arm bent." \n3 , None',
    "row names from R": 'stars,comment\n1,5,"Bright, warm light."\n'
    '2,1,"The ""steel"" arm bent."\n3,3,None\n',
}


@pytest.mark.parametrize("kind", SAVED)
def test_every_format_gives_the_same_reviews_whatever_the_file_is_called(read, kind):
    records = read(SAVED[kind], "download").records
    assert records[["row", "rating", "text", "skipped"]].to_numpy().tolist() == [
        [row, review["stars"], review["comment"], ""] for row, review in enumerate(REVIEWS, 1)
    ]


def test_reviews_nested_under_products_inherit_the_name_but_not_the_average(read):
    places = [
        {"name": name, "rating": 4, "description": "A very good place to stay.", "reviews": REVIEWS}
        for name in ("Linden House", "Alder Inn")
    ]
    for document in (places, {"hotels": places}, {place["name"]: REVIEWS for place in places}):
        records = read(json.dumps(document)).records
        assert records["product"].tolist() == ["Linden House"] * 3 + ["Alder Inn"] * 3
        assert records.rating.tolist() == [5, 1, 3] * 2


def test_reviews_in_two_lists_side_by_side_are_all_read(read):
    export = read(json.dumps({"total": 3, "best": REVIEWS[:1], "rest": REVIEWS[1:]}), "r.json")
    assert export.records.rating.tolist() == [5, 1, 3]
    assert export.reading.files == ("r.json/best", "r.json/rest")


def test_utf8_is_never_taken_for_windows_1252(read):
    assert read("stars,text\n4,The lamp is 5€\n3,It is 5€\n").records.text[0] == "The lamp is 5€"


def test_half_an_emoji_in_json_costs_only_itself(read):
    assert read('[{"stars": 5, "text": "Lovely \\ud83d"}]').records.text[0] == "Lovely ?"


def test_sheets_of_one_layout_are_one_audit_and_others_are_named(read):
    export = read(workbook(Jan=ROWS, Notes=[["About"], ["Made by hand"]], Feb=ROWS[:2]), "b.xlsx")
    assert export.records[["file", "row"]].to_numpy().tolist()[2:] == [
        ["b.xlsx/Jan", 3],
        ["b.xlsx/Feb", 1],
    ]
    assert "b.xlsx/Notes" in export.reading.notes[0]


def test_a_worksheets_dates_and_late_extra_cells_are_kept(read):
    rows = [[5, "Good light", datetime(2024, 3, 4)]] * 250
    export = read(workbook(R=[["stars", "text", "date"], *rows, [1, "Dim", None, "check"]]))
    assert export.records.date[0] == pd.Timestamp("2024-03-04")
    assert export.original.iloc[-1].tolist() == ["1", "Dim", "", "check"]
    assert export.reading.usable_rows == 251


def test_bare_quotation_marks_between_tabs_swallow_no_rows(read):
    content = 'stars\ttext\n5\t"Best buy this year\n1\tBroke at once\n2\tToo short at 12"\n'
    assert read(content).records.text.tolist() == [
        '"Best buy this year',
        "Broke at once",
        'Too short at 12"',
    ]


def test_several_files_of_one_layout_are_one_audit(tmp_path):
    contents = {
        "a.csv": CSV,
        "b.csv": "COMMENT;Stars;Date\nDim;2;2024-03-04\n",
        "c.csv": CSV,
        "d.csv": "stars,comment\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    export = read_export([tmp_path / name for name in contents])
    assert export.records[["file", "row", "rating"]].to_numpy().tolist()[2:5] == [
        ["a.csv", 3, 3],
        ["b.csv", 1, 2],
        ["c.csv", 1, 5],
    ]
    assert export.reading.notes == (
        "c.csv is a copy of a.csv, so its reviews are counted twice.",
        "d.csv has no reviews.",
    )


def test_files_of_different_layouts_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    (tmp_path / "b.csv").write_text("score,comment\n2,Dim light\n")
    with pytest.raises(StarlintError, match=r"a.csv and b.csv have different columns"):
        read_export([tmp_path / "a.csv", tmp_path / "b.csv"])


BROKEN = {
    "empty": (b"", "is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "is empty"),
    "header only": ("stars,comment\n", "has no reviews"),
    "empty list": ("[]", "has no reviews"),
    "pdf": (b"%PDF-1.7\n1 0 obj", "is a PDF.*CSV"),
    "web page": ("<!DOCTYPE html><html>Please sign in", "is a web page"),
    "old excel": (b"\xd0\xcf\x11\xe0\xa1\xb1", "damaged"),
    "word": (zipped({"[Content_Types].xml": "<Types/>"}), "other than a workbook"),
    "binary": (bytes([0, 1, 0, 200]) * 50, "binary"),
    "zip of pictures": (zipped({"a.png": "x"}), "holds no CSV"),
    "unclosed quote": ('stars,text\n5,Good\n4,"Fine\n1,Bad\n', "unclosed quotation mark.*line 3"),
    "quote closed by the next": ('stars,text\n4,"Fine\n1,"Bad, sad"\n', "unclosed.*line 2"),
    "rows between two quotes": ('stars,text\n4,"Fine\n1,Bad\n2,Only 12"\n', "unclosed.*line 2"),
    "one column": ("stars:text\n5:Good\n", "a column each"),
    "no text at all": ("stars,text\n5,\n1,\n", "no text: 2"),
    "cut csv": (CSV[: CSV.index("arm")], "line 2.*cut off"),
    "cut json list": (json.dumps(REVIEWS)[:-1], "cut off"),
    **{
        f"cut {kind}": (SAVED[kind][:-20], "cut off.*again")
        for kind in ("gzip", "zip", "excel", "parquet", "json list", "json lines", "json envelope")
    },
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(read, kind):
    content, message = BROKEN[kind]
    with pytest.raises(StarlintError, match=f"reviews.csv.*{message}"):
        read(content)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(StarlintError, match=r"gone\.csv cannot be opened"):
        read_export([tmp_path / "gone.csv"])
    with pytest.raises(StarlintError, match="is a folder"):
        read_export([tmp_path])


def test_a_bad_file_among_good_ones_is_told_by_its_position():
    contents = [CSV.encode(), b"%PDF-1.7", SAVED["excel"]]
    with pytest.raises(UnreadableFile, match="b is a PDF") as refused:
        read_export([Source(*pair) for pair in zip("abc", contents, strict=True)])
    assert refused.value.position == 1


def test_recorded_formats_are_not_detected_again(monkeypatch):
    french = "stars,comment\n5,Très bonne lampe livrée à temps\n".encode("cp1252")
    contents = [zipped({"a.csv": french, "b.json": "[]"}), SAVED["json lines"].encode()]
    export = read_export([Source("download", content) for content in [*contents, SAVED["excel"]]])
    stored = json.loads(json.dumps(asdict(export.reading)))
    kinds = [["csv", "cp1252"], ["json", "utf-8"], ["jsonl", "utf-8"], ["workbook", None]]
    assert stored["formats"] == kinds
    names = [source.name for source in export.sources]
    assert names == ["download.zip", "download (2).json", "download (3).xlsx"]
    restored = TypeAdapter(ParseReport).validate_python
    older = restored({k: v for k, v in stored.items() if k != "formats"})
    assert gather_again(export.sources, older).table.cells.equals(export.original)

    monkeypatch.delattr(formats, "_kind")
    monkeypatch.delattr(formats, "_encoding")
    renamed = [Source(f"{n}.txt", source.content) for n, source in enumerate(export.sources)]
    assert gather_again(renamed, restored(stored)).table.cells.equals(export.original)


def test_a_csv_cut_between_cells_says_so(read):
    export = read("text,stars\nGood light,5\nDim,1\nThe arm be")
    assert export.reading.skipped == {"no rating": 1}
    assert "may be cut off" in export.reading.notes[0]

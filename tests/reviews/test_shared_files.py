import json
from collections import Counter

import pytest

from starlint.core.errors import StarlintError
from starlint.core.reviews import read_export

FIELDS = [
    "rows",
    "text_columns",
    "rating_column",
    "scale",
    "product_column",
    "date_column",
    "author_column",
]


def cases(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


def test_real_exports_are_read_with_no_options(shared):
    for case in cases(shared / "exports"):
        export = read_export([shared / "exports" / case["file"]])
        described = export.reading.describe()
        assert {f: described[f] for f in FIELDS} == {f: case[f] for f in FIELDS}, case["file"]
        usable = export.records[export.records.skipped == ""]
        assert len(usable) == described["usable_rows"] == case["rows_with_text_and_rating"]
        assert len(usable) + sum(described["skipped"].values()) == case["rows"]
        assert sorted(Counter(usable.rating).values()) == sorted(case["rating_counts"].values())
        assert case["first_text_start"] in usable.text.iloc[0]
        assert usable.date.notna().any() == bool(case["date_column"])


def test_hard_exports_are_read_with_no_options(shared):
    for case in cases(shared / "hard_exports"):
        described = read_export([shared / "hard_exports" / case["file"]]).reading.describe()
        fields = case.keys() & described.keys()
        assert {f: described[f] for f in fields} == {f: case[f] for f in fields}, case["file"]


def test_edge_cases_keep_their_usable_rows(shared):
    for case in cases(shared / "edge_cases"):
        path = shared / "edge_cases" / case["file"]
        if case["usable_rows"]:
            reading = read_export([path]).reading
            assert (reading.usable_rows, reading.describe()["scale"]) == (
                case["usable_rows"],
                [1, 5],
            )
        else:
            with pytest.raises(StarlintError, match=r'has no reviews|"order", "text".*--rating'):
                read_export([path])


def test_a_very_long_review_is_read_whole(shared):
    records = read_export([shared / "edge_cases" / "long_cell.csv"]).records
    assert len(records.text.iloc[-1]) >= 142_799  # without the space that ends it

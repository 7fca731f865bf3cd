"""Limits that are dear to reach are lowered here; benchmarks/reading.py passes the real ones."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from starlint.core.errors import StarlintError
from starlint.core.reviews import limits

FRAME = pd.DataFrame({"rating": [5] * 300, "text": [f"Good lamp, no. {i}" for i in range(300)]})
FORMATS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "json": lambda frame: frame.to_json(orient="records"),
    "json lines": lambda frame: frame.to_json(orient="records", lines=True),
    "parquet": lambda frame: frame.to_parquet(),
}


@pytest.fixture
def lower(monkeypatch):
    return lambda name, most: monkeypatch.setattr(
        limits, name, replace(getattr(limits, name), most=most)
    )


@pytest.mark.parametrize("kind", FORMATS)
def test_rows_are_read_up_to_the_limit(read, lower, kind):
    lower("ROWS", 299)
    assert read(FORMATS[kind](FRAME[:299])).reading.rows == 299
    with pytest.raises(StarlintError, match=r"limit of 299 rows\. Export a shorter period"):
        read(FORMATS[kind](FRAME))


@pytest.mark.parametrize("kind", FORMATS)
def test_too_many_columns_are_refused(read, kind):
    wide = pd.DataFrame([range(1001)], columns=[f"c{i}" for i in range(1001)])
    with pytest.raises(StarlintError, match=r"1,000 columns\. Delete"):
        read(FORMATS[kind](wide))


@pytest.mark.parametrize("kind", FORMATS)
def test_too_long_a_cell_is_refused(read, kind):
    with pytest.raises(StarlintError, match=r"1,000,000 characters in one cell\. Shorten"):
        read(FORMATS[kind](pd.DataFrame({"rating": [5], "text": ["so good " * 125_001]})))


def test_sizes_are_refused_before_reading(read, lower):
    content = FORMATS["csv"](FRAME).encode()
    for name, saved, unit in [
        ("JSON_BYTES", FORMATS["json"](FRAME), "bytes in one JSON document"),
        ("UNPACKED_BYTES", gzip.compress(content), "bytes once unpacked"),
        ("FILE_BYTES", content, "bytes in a file"),
    ]:
        lower(name, 2000)
        with pytest.raises(StarlintError, match=f"2,000 {unit}. Export"):
            read(saved)


@pytest.mark.parametrize("depth", [33, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_deep_json_is_refused(read, depth, opening, closing):
    deep = opening * depth + "1" + closing * depth
    for content in (
        deep,
        json.dumps([{"rating": 5, "text": "Good", "extra": None}]).replace("null", deep),
    ):
        with pytest.raises(StarlintError, match=r"32 levels of nesting\. Export"):
            read(content)


def test_the_docs_state_every_limit():
    docs = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"{limit.most:,} {limit.unit}" in docs


def test_blank_lines_are_no_rows(read, lower):
    lower("ROWS", 300)
    assert read(FORMATS["csv"](FRAME).replace("\n", "\n\n,\n \n")).reading.rows == 300
    lower("LINES", 1000)
    with pytest.raises(StarlintError, match="1,000 lines, blank ones included"):
        read(FORMATS["csv"](FRAME) + "\n" * 1000)

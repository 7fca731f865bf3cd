"""Any typed table, in any format, comes back changed only where the log says."""

import csv
import io
import json
import os
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from starlint.core.cli import main
from starlint.core.export.formats import table_file

SUFFIXES = [".csv", ".xlsx", ".jsonl", ".parquet"]
SEEDS = range(10 if os.environ.get("CI") else 1)
WORDS = ["sturdy", "très", "dim,", '"warm"', "new\nline", "NA", "亮", "a;b", "<r>", "😀"]
TEXT = {"zip": ["02100", "10", "1.10", "1E5"], "store": ["10", "11"], "note": ["NA", "- a", "=1+1"]}
PLAIN = {"paid": [True, False], "votes": [0, -3, 12], "price": [12.345678901234, 2.5, -1e-7]}
TIMES = {"seen": [datetime(2024, 1, 2, 10, 30, 5)], "born": [date(1999, 12, 31)]}
NESTED = {
    "long_id": [2**53 + 1, 4155550101],
    "tags": [["a; b", "c"], []],
    "sizes": [[1, None, 2]],
    "buyer": [{"name": "Ann", "mail": "ann@example.org", "age": 3}],
}
ARROW = {
    "photo": [b"\x89PNG\xff", b""],
    "amount": [Decimal("1.10"), Decimal("-20.05")],
    "sent": [datetime(2024, 1, 2, 10, 30, 5, 123456, UTC)],
}
CELLS = {
    ".csv": TEXT,
    ".xlsx": TEXT | PLAIN | TIMES | {"mixed": [1, "1", True]},
    ".jsonl": TEXT | PLAIN | NESTED | {"mixed": [1, "1", True, 1.0, "", {}]},
    ".parquet": TEXT | PLAIN | TIMES | NESTED | ARROW,
}


def random_records(seed, suffix):
    """Twelve reviews, of which the fourth and fifth are copies and the sixth has an address."""
    pick = random.Random(seed)
    spell = str if suffix == ".csv" else pick.choice([int, float, str])
    names = pick.sample([*CELLS[suffix], "text", "rating"], len(CELLS[suffix]) + 2)
    records = []
    for row in range(12):
        cells = {name: pick.choice([*values, None]) for name, values in CELLS[suffix].items()}
        cells["text"] = pick.choice(["", "- "]) + " ".join([f"Lamp {row}", *pick.sample(WORDS, 3)])
        cells["rating"] = spell([5, 1, 4, 2][row % 4])
        records.append({name: cells[name] for name in names})
        if suffix == ".jsonl" and row % 2:
            del records[-1][pick.choice(list(TEXT))]
    for row in (3, 4):
        records[row]["text"] = "This lamp gives a warm light and the arm stays where I put it"
    records[5]["text"] += " Ask jo@example.org"
    return records


def saved(records, suffix):
    out = io.BytesIO()
    if suffix == ".csv":
        pd.DataFrame(records).to_csv(out, index=False)
    elif suffix == ".jsonl":
        out.write("".join(json.dumps(record) + "\n" for record in records).encode())
    elif suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), out)
    else:
        book = openpyxl.Workbook()
        for row in [list(records[0]), *(list(record.values()) for record in records)]:
            book.active.append(row)
        for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
        book.save(out)
    return out.getvalue()


def opened(content, suffix):
    if suffix == ".csv":
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    if suffix == ".jsonl":
        return [json.loads(line) for line in content.splitlines()]
    if suffix == ".parquet":
        return pq.read_table(pa.BufferReader(content)).to_pylist()
    names, *rows = (
        CalamineWorkbook.from_object(io.BytesIO(content)).get_sheet_by_index(0).to_python()
    )
    return [dict(zip(names, row, strict=True)) for row in rows]


def differences(before, after):
    """The row and column of each cell whose value or type changed. `after` is by row."""

    def cells(record, prefix=""):
        for key, value in record.items():
            nested = value and isinstance(value, dict)
            yield from cells(value, f"{key}.") if nested else [(prefix + key, repr(value))]

    return {
        (row, name)
        for row, record in after.items()
        for name, _ in {*cells(before[row])} ^ {*cells(record)}
    }


def run(audit, command, out, *flags):
    assert main([command, str(audit.folder), "--out", str(out), *flags]) == 0
    return out.read_bytes()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_comes_back_changed_only_where_the_log_says(audit_of, tmp_path, suffix, seed):
    content = saved(random_records(seed, suffix), suffix)
    audit, before = audit_of(f"a{suffix}", content), dict(enumerate(opened(content, suffix), 1))
    audit.judge(1, "mismatch", rating=3)

    cleaned = run(audit, "clean", tmp_path / f"t{suffix}", "--drop", "duplicate", "--mask")
    log = pd.read_csv(tmp_path / "t-changes.csv")
    dropped, edits = log[log["action"] == "drop"], log[log["action"] != "drop"]
    assert len(dropped) == 1 and {"relabel", "mask"} <= set(edits["action"])
    kept = [row for row in before if row not in set(dropped["row"])]
    after = dict(zip(kept, opened(cleaned, suffix), strict=True))
    assert differences(before, after) == set(zip(edits["row"], edits["column"], strict=True))
    assert type(after[1]["rating"]) is type(before[1]["rating"]) and float(after[1]["rating"]) == 3
    assert b"example.org" not in repr(after).encode()

    corrected = run(audit, "report", tmp_path / f"c{suffix}", "--exact")
    assert differences(before, dict(enumerate(opened(corrected, suffix), 1))) == {(1, "rating")}

    scored = opened(run(audit, "report", tmp_path / f"s{suffix}"), suffix)
    own = [{k: v for k, v in row.items() if not k.startswith("starlint_")} for row in scored]
    changed = differences(before, dict(enumerate(own, 1)))
    assert all(own[row - 1][name] == "'" + before[row][name] for row, name in changed)
    assert suffix == ".csv" or not changed
    if suffix == ".parquet":
        schema = pq.read_schema(pa.BufferReader(content))
        for each in (cleaned, corrected):
            assert pq.read_schema(pa.BufferReader(each)).equals(schema)


@pytest.mark.parametrize("source", SUFFIXES[1:])
def test_a_conversion_keeps_each_type_that_the_other_format_has(audit_of, tmp_path, source):
    records = random_records(0, source)
    audit = audit_of(f"a{source}", saved(records, source))
    for suffix in SUFFIXES:
        rows = opened(run(audit, "clean", tmp_path / f"t{suffix}", "--exact"), suffix)
        for name in (*TEXT, *PLAIN, "text"):
            for record, row in zip(records, rows, strict=True):
                old, new = record.get(name), row.get(name)
                if old is None:
                    assert new == ("" if suffix in (".csv", ".xlsx") else None)
                elif suffix == ".csv":
                    assert new == str(old)
                else:
                    assert new == old and isinstance(new, bool) == isinstance(old, bool)


REVIEWS = [
    {"text": "A lovely lamp", "rating": 5, "paid": True, "zip": "10"},
    {"text": "Far too dim", "rating": 1, "paid": None, "zip": "11"},
]


@pytest.mark.parametrize(
    "document",
    [
        REVIEWS,
        {"shop": {"name": "Lamps", "reviews": REVIEWS}},
        dict(zip(["r1", "r2"], REVIEWS, strict=True)),
        {"lamp": REVIEWS[:1], "bulb": REVIEWS[1:]},
        {name: [each[name] for each in REVIEWS] for name in REVIEWS[0]},
        {"columns": list(REVIEWS[0]), "data": [list(each.values()) for each in REVIEWS]},
    ],
    ids=["list", "nested", "by id", "by product", "by column", "by row"],
)
def test_every_layout_of_json_keeps_its_types(audit_of, tmp_path, document):
    audit = audit_of("a.json", json.dumps(document).encode())
    rows = opened(run(audit, "clean", tmp_path / "t.jsonl"), ".jsonl")
    assert repr([{name: row[name] for name in REVIEWS[0]} for row in rows]) == repr(REVIEWS)


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_nested_review_is_cleaned_where_it_is(audit_of, tmp_path, suffix):
    records = [
        {"n": n, "node": each | {"text": f"Ask j{n}@example.org"}} for n, each in enumerate(REVIEWS)
    ]
    audit = audit_of(f"a{suffix}", saved(records, suffix), "node.text", "node.rating")
    audit.judge(1, "mismatch", rating=2)
    audit.judge(2, "confirmed", kind="personal_data")
    records[0]["node"]["rating"], records[1]["node"]["text"] = 2, "Ask [e-mail address]"
    assert opened(run(audit, "clean", tmp_path / f"t{suffix}"), suffix) == records
    assert audit.clean().frame.to_dict("records") == records
    assert audit.scores["rating"].tolist() == [5, 1]


def test_parquet_keeps_views_categories_maps_and_nanoseconds(audit_of, tmp_path):
    def table(address):
        columns = {
            "text": pa.array([f"Lovely, ask {address}", "Far too dim"], pa.string_view()),
            "rating": pa.array([5, 1], pa.uint8()),
            "by": pa.array([address, None]).dictionary_encode(),
            "form": pa.array([[("to", address)], None], pa.map_(pa.string(), pa.string())),
            "seen": pa.array([1, None], pa.timestamp("ns", "Europe/Paris")),
        }
        pq.write_table(pa.table(columns), out := io.BytesIO())
        return out.getvalue()

    audit = audit_of("a.parquet", table("jo@example.org"))
    found = run(audit, "clean", tmp_path / "t.parquet", "--mask")
    assert b"jo@" not in found
    found, wanted = (pq.read_table(pa.BufferReader(b)) for b in (found, table("[e-mail address]")))
    assert found.schema == wanted.schema and found.to_pylist() == wanted.to_pylist()


def test_python_gets_the_files_types(audit_of):
    given = pd.DataFrame(REVIEWS).assign(paid=[True, False], day=pd.Timestamp("2024-03-01"))
    pd.testing.assert_frame_equal(audit_of("a.parquet", given.to_parquet()).clean().frame, given)


def test_what_excel_has_no_type_for_becomes_text_that_loses_nothing():
    cells = [2**53 + 1, 0.1 + 0.2, b"\xff\xfe", date(1850, 1, 2), ARROW["sent"][0], "<r>&</r>"]
    table = pd.DataFrame({"cell": pd.Series([*cells, "x" * 40_000], dtype=object)})
    content, altered = table_file(table, ".xlsx")
    assert [row["cell"] for row in opened(content, ".xlsx")][:-1] == [
        *["9007199254740993", 0.1 + 0.2, "//4=", "1850-01-02"],
        *["2024-01-02 10:30:05.123456+00:00", "<r>&</r>"],
    ]
    assert altered == [(6, "cell", "cut")]


def test_apostrophes_are_reported_and_exact_omits_them(audit_of, tmp_path, capsys):
    audit = audit_of("a.csv", b"text,rating,n\n- sturdy,5,-1\nToo dim,1,-2\n")
    assert b"'- sturdy,5,-1" in run(audit, "clean", tmp_path / "t.csv")
    assert '1 cell in "text" got an apostrophe' in capsys.readouterr().err
    for flags in ([], ["--cleaned"]):
        run(audit, "report", tmp_path / f"r{len(flags)}.csv", *flags)
        assert "got an apostrophe" in capsys.readouterr().err
    assert b"'" not in run(audit, "clean", tmp_path / "t.csv", "--exact")
    assert not capsys.readouterr().err and pd.read_csv(tmp_path / "t-changes.csv").empty

import json
import random

import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.jobs import runner
from starlint.core.jobs import shards as auditing
from starlint.core.jobs import shards as cutting


@pytest.fixture
def table(short_export):
    return pd.read_csv(short_export, keep_default_na=False)[["text", "rating"]]


@pytest.fixture
def run(tmp_path, tiny_flags):
    def run(*arguments):
        options = ["--out", tmp_path / "out", "--effort=quick", *tiny_flags]
        return main(["shards", *map(str, [*arguments, *options])])

    return run


@pytest.mark.parametrize("seed", range(10))
def test_shards_hold_every_row_once_and_in_order(seed, tmp_path, monkeypatch):
    draw = random.Random(seed)
    rows, most = draw.randint(1, 200), draw.randint(5, 60)
    monkeypatch.setattr(cutting, "MOST_ROWS", most)
    path = tmp_path / "long.parquet"
    pd.DataFrame({"number": range(rows)}).to_parquet(path, row_group_size=draw.randint(1, 250))
    numbers = []
    for shard in cutting.cut([path]):
        with shard.as_file() as file:
            own = pd.read_parquet(file)["number"].tolist()
        assert own[0] == shard.start and len(own) <= most
        numbers += own
    assert numbers == list(range(rows))


def test_parts_of_one_name_are_told_apart_and_an_empty_part_is_no_shard(tmp_path):
    paths = [tmp_path / year / "part.parquet" for year in ("2024", "2025", "2026")]
    for path, rows in zip(paths, (3, 0, 3), strict=True):
        path.parent.mkdir()
        pd.DataFrame({"number": range(rows)}).to_parquet(path)
    first, last = cutting.cut([*paths, paths[0]])
    assert (first.file, last.file) == ("2024/part.parquet", "2026/part.parquet")
    assert first.name != last.name


def test_the_totals_and_suspects_are_the_shards_own(run, table, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cutting, "MOST_ROWS", len(table) // 2 + 1)
    table.loc[len(table) - 1, "text"] = ""
    table.to_parquet(path := tmp_path / "long.parquet")
    assert run(path) == 0
    out = tmp_path / "out"
    totals = json.loads((out / "shards.json").read_text())
    suspects = pd.read_csv(out / "suspects.csv")
    one, other = (starlint.open_audit(out / each["audit"]).summary for each in totals["shards"])
    assert (totals["rows"], totals["skipped"]) == (len(table), {"no text": 1})
    assert totals["suspects"] == one["suspects"] + other["suspects"] == len(suspects)
    assert totals["expected"]["high"] == one["expected"]["high"] + other["expected"]["high"]
    assert f"of {len(table) - 1} reviews" in capsys.readouterr().out
    assert suspects["mismatch"].is_monotonic_decreasing
    assert suspects["row"].max() > totals["shards"][1]["first_row"]
    assert suspects["text"].tolist() == table["text"][suspects["row"] - 1].tolist()
    assert " ".join(totals) == "rows usable_rows suspects expected skipped findings themes shards"
    assert " ".join(totals["shards"][0]) == "file first_row audit rows usable_rows suspects notes"

    # Run again, it audits nothing.
    monkeypatch.setattr(runner, "run", None)
    monkeypatch.setattr(auditing, "MOST_LISTED", 2)
    assert run(path) == 0
    assert pd.read_csv(out / "suspects.csv")["row"].tolist() == suspects["row"][:2].tolist()


def test_all_shards_count_one_list_of_themes_also_when_a_file_is_added(run, tmp_path, by_words):
    def write(name, lids, zips):
        faults = ["the lid leaks"] * lids + ["my zip jams"] * zips
        lines = [(f"Bad, {fault}, item {n}", 1) for n, fault in enumerate(faults)]
        lines += [(f"Lovely colour, item {n}", 5) for n in range(30)]
        pd.DataFrame(lines, columns=["text", "rating"]).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    def counts():
        themes = json.loads((tmp_path / "out" / "shards.json").read_text())["themes"]
        named = [each for each in themes if each["kind"] == "complaint"]
        return [next(t["reviews"] for t in named if w in t["name"].lower()) for w in ("lid", "zip")]

    # Neither shard has enough of the other's fault to find it alone.
    first, second = write("a.csv", 30, 4), write("b.csv", 3, 25)
    assert run(first) == 0
    assert run(first, second) == 0
    assert counts() == [33, 29]
    assert run(first, second, write("c.csv", 10, 10)) == 0
    assert counts() == [43, 39]


def test_shards_on_different_scales_are_refused(run, table, tmp_path, capsys):
    table[:40].to_csv(tmp_path / "five.csv", index=False)
    table.assign(rating=2 * table["rating"])[40:80].to_csv(tmp_path / "ten.csv", index=False)
    assert run(tmp_path / "five.csv", tmp_path / "ten.csv") == 2
    assert "10] in ten.csv, but [1, 5] in five.csv" in capsys.readouterr().err
    assert not (tmp_path / "out" / "suspects.csv").exists()


def test_bad_input_is_named_and_no_file_of_the_users_is_replaced(run, tmp_path, capsys):
    (broken := tmp_path / "broken.parquet").write_bytes(b"PAR1 and no more")
    (empty := tmp_path / "empty.csv").touch()
    for path, cause in ((tmp_path, "no file at"), (broken, "broken.parquet"), (empty, "empty.csv")):
        assert run(path) == 2
        assert cause in capsys.readouterr().err
    (tmp_path / "out" / "shards.json").unlink()
    (own := tmp_path / "out" / "suspects.csv").write_text("mine")
    assert run(empty) == 2
    assert "would be replaced" in capsys.readouterr().err and own.read_text() == "mine"

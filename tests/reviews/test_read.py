import csv
import io
import json
import subprocess
import sys
from dataclasses import asdict
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from starlint.core.cli import main
from starlint.core.home import choices_folder
from starlint.core.reviews import Choices, ColumnsError, ParseReport, Source, read_export, remember
from starlint.core.reviews.records import RECORD_COLUMNS

AMBIGUOUS = "rating,score,text\n5,1,Lovely lamp\n1,4,Dim\n3,5,It is fine\n"


def test_every_row_is_usable_or_has_a_reason_and_keeps_its_number(read):
    export = read(
        "text,rating,product\nGood,5,A\n,4,A\n\n,,\nDim,,A\nDim,soon,A\nDim,9,A\n,,A\n"
        "No Negative,3,A\nGood, 2,5,A\nBad,1,A\n",
        scale=(1, 5),
    )
    records = export.records
    assert records.skipped.tolist() == [
        "", "no text", "no rating", "unreadable rating", "rating outside the scale",
        "no text and no rating", "only placeholder text", "more cells than the header", "",
    ]  # fmt: skip
    assert records.row.tolist() == list(range(1, 10))
    assert records.rating.fillna(0).tolist() == [5, 4, 0, 0, 0, 0, 3, 0, 1]
    assert (export.reading.rows, export.reading.usable_rows) == (9, 2)
    assert export.original.iloc[7].tolist() == ["Good", " 2", "5,A"]


def test_a_frame_is_read_like_its_file(read):
    frame = pd.DataFrame(
        {
            "Product ID": [7, np.nan, 7],
            "Text": ["Lovely lamp", None, "Dim"],
            "Stars": [5, 4, np.nan],
            "Date": pd.to_datetime(["2024-03-04 01:00+02:00", None, "2024-03-05 01:00+02:00"]),
        },
        index=[9, 9, 2],
    )
    ours, saved = read_export(frame), read(frame.to_csv(index=False))
    pd.testing.assert_frame_equal(
        ours.records.drop(columns="file"), saved.records.drop(columns="file")
    )
    assert ours.records["product"].tolist() == ["7", "", "7"]
    assert ours.records.date[0] == pd.Timestamp("2024-03-03 23:00")
    assert (
        ours.reading.digest
        == read_export(frame.copy()).reading.digest
        != read_export(frame[:2]).reading.digest
    )


def test_a_reading_survives_json(read):
    for content in ("Yes,Lovely lamp\nNo,Dim and dear\n", "rating,text\n4.5,Lovely lamp\n"):
        reading = read(content, rating=0 if "Yes" in content else None).reading
        assert TypeAdapter(ParseReport).validate_json(json.dumps(asdict(reading))) == reading


def test_a_correction_is_remembered_for_the_same_columns_and_yields_to_a_new_one(tmp_path):
    path, folder = tmp_path / "next.csv", tmp_path / "choices"
    path.write_text(AMBIGUOUS)
    remember(Choices(rating="score"), ["TEXT", "Score", "rating"], folder)
    remember(Choices(scale=(0, 10)), ["text", "score", "rating"], folder)
    reading = read_export([path], remembered=folder).reading
    assert (reading.rating_column, reading.scale.high) == ("score", 10)
    assert "earlier choices" in reading.notes[0]
    reading = read_export([path], Choices(rating="rating"), folder).reading
    assert (reading.rating_column, reading.scale.high, reading.notes) == ("rating", 5, ())


def test_a_correction_is_not_applied_to_a_file_that_contradicts_it(tmp_path):
    days = [f"{day}/04/2024" for day in (3, 25, 9, 11, 12)]
    ratings = [f"{n}/5" for n in range(1, 6)]
    frame = pd.DataFrame({"rating": ratings, "text": "A good lamp", "date": days})
    remember(Choices(scale=(1, 10), day_first=False), list(frame), tmp_path, "hotels.csv")
    export = read_export(frame, remembered=tmp_path)
    assert (export.reading.scale.high, export.records.date[0].month) == (5, 4)
    assert not export.reading.remembered
    assert export.reading.notes[0].endswith("were not applied: scale 1 to 10.")


def test_a_remembered_scale_holds_though_no_rating_passes_five(tmp_path):
    frame = pd.DataFrame({"rating": [1, 2, 3, 4, 5] * 20, "text": "A poor lamp"})
    remember(Choices(scale=(1, 10)), list(frame), tmp_path, "january.csv")
    reading = read_export(frame, remembered=tmp_path).reading
    assert (reading.scale.high, reading.remembered) == (10, True)


def test_a_remembered_scale_does_not_join_files_on_different_scales(tmp_path):
    def file(name, top):
        rows = "".join(f"{n % top + 1},A good lamp\n" for n in range(40))
        return Source(name, f"rating,text\n{rows}".encode())

    remember(Choices(scale=(1, 10)), ["rating", "text"], tmp_path)
    with pytest.raises(ColumnsError, match="different rating scales"):
        read_export([file("a", 5), file("b", 10)], remembered=tmp_path)
    assert read_export([file("a", 5), file("b", 4)], remembered=tmp_path).reading.scale.high == 10


def test_a_correction_under_which_the_file_is_unreadable_is_not_applied(tmp_path):
    frame = pd.DataFrame({"rating": [1, 5], "text": ["Dim", "Lovely lamp"], "extra": ""})
    remember(Choices(text=("extra",)), list(frame), tmp_path)
    assert read_export(frame, remembered=tmp_path).reading.text_columns == ("text",)


def test_without_a_header_only_a_like_name_relates_two_files(tmp_path):
    remember(Choices(scale=(0, 10)), [0, 1], tmp_path, "shop-03.csv")
    for name, top in (("shop-04.csv", 10), ("films.csv", 5)):
        source = Source(name, b"5,A lovely lamp\n1,Too dim for me\n")
        assert read_export([source], remembered=tmp_path).reading.scale.high == top


def test_the_command_forgets_corrections(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("mark,words\n5,A lovely lamp\n1,Too dim for me\n")
    remember(Choices(scale=(0, 10)), ["mark", "words"], choices_folder())
    for flags, top in (([], 10), (["--forget"], 5), ([], 5)):
        assert main(["inspect", str(tmp_path / "a.csv"), "--json", *flags]) == 0
        assert json.loads(capsys.readouterr().out)["scale"][1] == top


def test_a_damaged_memory_or_other_columns_change_nothing(tmp_path):
    frame = pd.DataFrame({"rating": [1, 5], "text": ["Dim", "Lovely lamp"]})
    remember(Choices(scale=(0, 10)), ["rating", "text", "date"], tmp_path)
    assert read_export(frame, remembered=tmp_path).reading.scale.high == 5
    remember(Choices(scale=(0, 10)), ["rating", "text"], tmp_path)
    for file in tmp_path.iterdir():
        file.write_text("{")
    assert read_export(frame, remembered=tmp_path).reading.scale.high == 5


def test_reading_imports_no_model_or_dashboard_library():
    heavy = {"torch", "sklearn", "streamlit"}
    code = f"import sys, starlint.core.reviews; print({heavy} & set(sys.modules))"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert run.stdout.strip() == "set()"


WORDS = ["good", "dim,", "très", "größer;", '"warm"', "5€", "it’s", "a|b", "new\nline", "N/A", "12"]
REVIEWS = st.lists(
    st.tuples(
        st.sampled_from([1, 2, 3, 4, 4.5, 5]),
        st.lists(st.sampled_from(WORDS), max_size=8).map(lambda w: " ".join(["The lamp is", *w])),
        st.dates(date(2015, 1, 1), date(2025, 1, 1)),
    ),
    min_size=1,
    max_size=12,
)
HABITS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "case": st.sampled_from([str.lower, str.upper, str.title]),
        "padding": st.sampled_from(["", " "]),
        "empty": st.sampled_from([[], [[]], [["", "", ""]]]),
        "title": st.sampled_from(
            [[], [["Reviews, March"]], [["Shop", "Lamps", ""], ["Rows", "12", ""], []]]
        ),
        "rating": st.sampled_from(["{:g}", "{:.1f}", "{:g}/5", "{:.1f} out of 5 stars"]),
        "decimal": st.sampled_from(".,"),
        "date": st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "on %B %d, %Y"]),
        "order": st.permutations(range(3)),
    }
)


@settings(
    max_examples=80,
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(reviews=REVIEWS, habits=HABITS)
def test_the_same_reviews_saved_in_any_way_read_the_same_or_name_the_doubt(read, reviews, habits):
    rows = [[habits["case"](name) for name in ("star rating", "review text", "date")]] + [
        [
            habits["rating"].format(rating).replace(".", habits["decimal"]),
            text,
            f"{day:{habits['date']}}",
        ]
        for rating, text, day in reviews
    ]
    out = io.StringIO()
    writer = csv.writer(
        out,
        delimiter=habits["separator"],
        quoting=habits["quoting"],
    )
    writer.writerows(habits["title"])
    for row in rows:
        writer.writerow([habits["padding"] + row[i] + habits["padding"] for i in habits["order"]])
        writer.writerows(habits["empty"])

    export = read(out.getvalue().replace("\r\n", habits["line_end"]).encode(habits["encoding"]))

    records = export.records
    assert list(zip(records.row, records.rating, records.text, records.skipped, strict=True)) == [
        (row, rating, text, "") for row, (rating, text, _) in enumerate(reviews, 1)
    ]
    assert export.reading.describe()["scale"] == [1, 5]
    doubted = any("the day or the month" in note for note in export.reading.notes)
    assert doubted or records.date.dt.date.tolist() == [day for _, _, day in reviews]


def test_the_records_have_the_declared_columns_and_types(read):
    records = read("text,stars\nGood light,5\nDim,\n").records
    assert list(records.dtypes.astype(str).items()) == list(RECORD_COLUMNS.items())


def test_a_message_masks_a_cell_before_it_cuts_it(read):
    long = "Not sure what to put here, so please call and ask me: +44 20 7946 0958"
    assert long[:60].endswith("+44 20")
    table = f'text,rating\nGood light,"{long}"\nDim,Whatever\n'
    with pytest.raises(ColumnsError, match="cannot put in order") as refused:
        read(table, rating="rating")
    assert "+44" not in str(refused.value)

import numpy as np
import pandas as pd
import pytest

from starlint.core.reviews.dates import read_dates


def dates(*cells, day_first=None):
    found = read_dates(pd.Series(cells, dtype="str"), day_first)
    return np.datetime_as_string(found.values, "m").tolist(), found.doubt


def test_spellings_of_one_day():
    cells = [
        "2024-03-25", "2024/3/25", "20240325", "25.03.2024", "25/3/24", "25-Mar-24",
        "25 March 2024",
        "March 25th, 2024", "Mon, 25 Mar 2024", "25. März 2024", "le 25 mars 2024", "25 marca 2024",
        "25 de marzo de 2024", "Reviewed in the United States on March 25, 2024", "2024年3月25日",
        "1711324800", "1711324800000", "1711324800.0", "45376", "Mon Mar 25 00:00:00 +0000 2024",
    ]  # fmt: skip
    assert dict(zip(cells, dates(*cells)[0], strict=True)) == dict.fromkeys(
        cells, "2024-03-25T00:00"
    )


@pytest.mark.parametrize(
    ("cell", "utc"),
    [
        ("2024-03-25T01:30:00+05:30", "2024-03-24T20:00"),
        ("2024-03-25 22:00:00.123 -0400", "2024-03-26T02:00"),
        ("3/25/2024 12:05 AM", "2024-03-25T00:05"),
        ("Mar 25, 2024, 1:05 p.m.", "2024-03-25T13:05"),
        ("March 2024", "2024-03-01T00:00"),
    ],
)
def test_times_become_utc(cell, utc):
    assert dates(cell) == ([utc], "")


def test_one_telling_date_settles_the_order_for_all():
    assert dates("03/04/2024", "25/04/2024") == (["2024-04-03T00:00", "2024-04-25T00:00"], "")
    assert dates("03/04/2024", "04/25/2024") == (["2024-03-04T00:00", "2024-04-25T00:00"], "")


def test_an_open_order_is_said_and_can_be_chosen():
    values, doubt = dates("03/04/2024", "09/04/2024")
    assert values[0] == "2024-04-03T00:00"
    assert "03/04/2024 was read as 3 April 2024" in doubt
    assert "--month-first" in doubt
    assert dates("03/04/2024", day_first=False) == (["2024-03-04T00:00"], "")


def test_mixed_orders_are_said():
    assert "mix" in dates("25/03/2024", "03/25/2024", "03/04/2024")[1]


def test_an_unreadable_date_costs_the_date_and_not_the_review(read):
    export = read("date,rating,text\n2024-03-25,5,Lovely lamp\n2024-02-30,1,Dim\n,3,Fine\n")
    assert export.records.date.isna().tolist() == [False, True, True]
    assert export.reading.usable_rows == 3
    assert 'could not be read: 1, such as "2024-02-30"' in export.reading.notes[0]


def test_relative_dates_are_said_to_be_unread(read):
    export = read("date,rating,text\n2 weeks ago,5,Lovely lamp\na year ago,1,Dim\n")
    assert export.records.date.isna().all()
    assert '"2 weeks ago"' in export.reading.notes[0]


def test_a_year_of_two_digits_may_come_first():
    assert dates("24.03.31", "24.04.11") == (["2024-03-31T00:00", "2024-04-11T00:00"], "")
    values, doubt = dates("23.03.01", "23.04.11", "23.04.19")
    assert values[0] == "2023-03-01T00:00"
    assert "--day-first" in doubt
    assert dates("01.03.23", "11.04.23", "19.04.23")[0][0] == "2023-03-01T00:00"


def test_dates_in_the_future_are_said(read):
    export = read("date,rating,text\n2024-03-25,5,Lovely lamp\n2094-03-25,1,Dim\n")
    assert 'future: 1, such as "2094-03-25"' in export.reading.notes[0]

import pandas as pd
import pytest

from starlint.core.reviews import Choices, read_export
from starlint.core.reviews.ids import find_id_column, match_reviews, repeated_records, review_ids


def reviews(texts, ids="", rating=5.0, product="", author="", date=None):
    table = pd.DataFrame({"text": texts}).assign(id=ids, rating=rating, product=product)
    return table.assign(author=author, date=pd.to_datetime(date))


@pytest.mark.parametrize(
    ("columns", "named", "found"),
    [
        ({"reviewId": list("abcd"), "user_id": list("efgh")}, None, "reviewId"),
        ({"id": list("abcd"), "Review ID": list("efgh")}, None, "Review ID"),
        ({"order_id": list("abcd"), "Clothing ID": list("efgh")}, None, None),
        ({"id": list("aaaa")}, None, None),
        ({"id": list("abcd"), "Ticket": list("efgh")}, "ticket", "Ticket"),
        ({"id": list("abcd")}, "", None),
    ],
)
def test_the_id_column(columns, named, found):
    table = pd.DataFrame({"text": "A fine pan", "rating": [1, 2, 4, 5], **columns})
    export = read_export(table, Choices(("text",), "rating"))
    assert find_id_column(export.reading, export.original, named) == found


@pytest.mark.parametrize(
    ("earlier", "later", "matches"),
    [
        pytest.param(reviews(["Good"], ["a"]), reviews(["Good"] * 2, ["b", "a"]), {0: 1}, id="id"),
        pytest.param(reviews(["Good"], ["a"]), reviews(["Good"], ["b"]), {}, id="another id"),
        pytest.param(
            reviews(["Good", "Fine", "Bad"], list("abc")),
            reviews(["Good", "Fine", "Now good"], list("abc"), [5.0, 1.0, 5.0]),
            {0: 0},
            id="edited by its author",
        ),
        pytest.param(
            reviews(["Good", "Bad"], list("12")),
            reviews(["New", "Good", "Bad"], list("123")),
            {0: 1, 1: 2},
            id="ids that number the rows",
        ),
        pytest.param(
            reviews(["Good", "Bad"], ["a", ""]),
            reviews(["Bad", "Good"], ["b", ""]),
            {0: 1, 1: 0},
            id="an id on one side only",
        ),
        pytest.param(
            reviews(["Good"], product="Big Pan", author="Ann", date=["2024-05-01 10:00:09"]),
            reviews(
                ["Good", "Good", "GOOD "],
                product=["Pot", "Big Pan", "big pan"],
                date=["2024-05-01 10:00", "2024-06-01 10:00", "2024-05-01 10:00"],
            ),
            {0: 2},
            id="details that both have",
        ),
        pytest.param(reviews(["Ok"] * 2), reviews(["Ok"] * 3), {0: 0, 1: 1}, id="one to one"),
    ],
)
def test_which_reviews_are_the_same(earlier, later, matches):
    assert match_reviews(earlier, later).to_dict() == matches


def test_a_review_without_an_id_is_known_by_its_content_and_details():
    ids = review_ids(reviews(["Good"] * 4, ["a", "", "", ""], author=["Ann", "Ann", "Ann", "Bo"]))
    assert ids[0] == "a" and ids[1] == ids[2] != ids[3]


@pytest.mark.parametrize("row", range(12))
@pytest.mark.parametrize("edit", ["deleted", "inserted"])
def test_ids_that_number_the_rows_lose_no_review_wherever_a_row_changes(row, edit):
    texts = [f"Review {n}" for n in range(12)]
    later = texts[:row] + (texts[row + 1 :] if edit == "deleted" else ["New", *texts[row:]])
    numbered = (reviews(each, [f"r{n}" for n in range(len(each))]) for each in (texts, later))
    still_there = {n: later.index(text) for n, text in enumerate(texts) if text in later}
    assert match_reviews(*numbered).to_dict() == still_there


def test_an_export_that_holds_every_row_three_times_still_has_ids():
    table = pd.DataFrame({"text": ["Good", "Bad"], "rating": [5, 1], "review_id": ["a", "b"]})
    export = read_export(pd.concat([table] * 3, ignore_index=True), Choices(("text",), "rating"))
    assert find_id_column(export.reading, export.original, None) == "review_id"


@pytest.mark.parametrize(
    ("table", "repeated"),
    [
        pytest.param(reviews(["Good"] * 3, list("aba")), [0, 2], id="one id"),
        pytest.param(reviews(["Good"] * 3), [], id="strangers"),
        pytest.param(reviews(["Good"] * 2, "a", [5.0, 4.0]), [], id="edited"),
        pytest.param(reviews(list("ABCAEF"), list("123123")), [], id="files numbered apart"),
        pytest.param(
            reviews(["Good"] * 2, author="Ann", date="2024-05-01 10:07"), [0, 1], id="time"
        ),
        pytest.param(reviews(["Good"] * 2, author="A user", date="2024-05-01"), [], id="day only"),
    ],
)
def test_which_rows_are_one_record(table, repeated):
    assert repeated_records(table).index.tolist() == repeated

import numpy as np
import pandas as pd
import pytest

from starlint.core.errors import StarlintError
from starlint.core.reviews import ColumnsError, Scale
from starlint.core.reviews.ratings import read_ratings, spell


def column(cells, name="rating"):
    return read_ratings(pd.Series([str(cell) for cell in cells], dtype="str"), name)


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        (4, ["4", "4.0", "4,0", "4/5", "4 / 5", "4.0 out of 5 stars", "★★★★☆", "⭐️⭐️⭐️⭐️", "****"]),
        (4, ["FOUR", "Four Stars", "4-star", "Rated 4 out of 5", "4 - Good", "4★", "__label__4"]),
        (4, ["4,0 von 5 Sternen", "4 étoiles sur 5", "4 de 5 estrellas", "vier", "4.000e+00"]),
        (4.5, ["4,5", "4½", "★★★★½", "4,5 su 5 stelle"]),
    ],
)
def test_spellings_of_a_rating(value, cells):
    assert {cell: spell(cell).value for cell in cells} == dict.fromkeys(cells, value)


@pytest.mark.parametrize(
    "cell", ["", "A-100", "2 people found this helpful", "2024-03-01", "8.16.0", "inf"]
)
def test_other_numbers_are_no_rating(cell):
    assert np.isnan(spell(cell).value)


@pytest.mark.parametrize(
    ("cells", "name", "expected"),
    [
        ([1, 2, 3, 4, 5], "rating", Scale(1, 5)),
        ([5, 5, 5], "rating", Scale(1, 5, assumed=True)),
        ([1, 2, 1, 2], "stars", Scale(1, 5, assumed=True)),
        ([1, 2, 1, 2], "label", Scale(1, 2, assumed=True)),
        ([0, 1, 1], "rating", Scale(0, 1)),
        ([-1, 0, 1], "sentiment", Scale(-1, 1)),
        ([0, 1, 2, 3, 4, 4, 4, 4], "label", Scale(0, 4, assumed=True)),
        ([0, 0, 1, 3, 5], "rating", Scale(0, 5, assumed=True)),
        ([1, 2.5, 4.5, 5], "rating", Scale(1, 5, step=0.5)),
        ([0.5, 2.5, 5], "rating", Scale(0.5, 5, step=0.5)),
        ([1, 4, 7, 10], "rating", Scale(1, 10)),
        ([0, *[7, 8, 9, 10] * 20], "rating", Scale(0, 10)),
        ([8, 9, 9], "rating", Scale(1, 10, assumed=True)),
        ([2.5, 7.1, 10], "score", Scale(1, 10, assumed=True, step=0.1)),
        ([*range(1, 8)] * 10, "rating", Scale(1, 7, assumed=True)),
        ([20, 60, 100], "rating", Scale(20, 100, step=20)),
        ([10, 30, 50], "rating", Scale(10, 50, step=10)),
        ([35, 88, 91], "score", Scale(0, 100, assumed=True)),
        (["80%", "100%"], "score", Scale(20, 100, step=20)),
        (["3/10", "4/10"], "rating", Scale(1, 10)),
        ([3, 4], "Rating (0-10)", Scale(0, 10)),
        ([3, 4], "Note sur 10", Scale(1, 10)),
        ([1, 2, 3, 4, 5, 5, 5, 6], "rating", Scale(1, 5)),
        ([1, 2, 3, 4, 5, 5, 5, 5, 5, 99, 99, -1], "rating", Scale(1, 5)),
        ([0, *[1, 3, 5] * 10], "rating", Scale(1, 5)),
        (["Thumbs up", "Thumbs down"], "x", Scale(0, 1, labels=("Thumbs down", "Thumbs up"))),
        (["👍🏽", "👎"], "x", Scale(0, 1, labels=("👎", "👍🏽"))),
        (["neg", "neutral", "pos"], "x", Scale(0, 1, step=0.5, labels=("neg", "neutral", "pos"))),
    ],
)
def test_the_scale_is_the_narrowest_usual_one(cells, name, expected):
    assert column(cells, name).scale == expected


@pytest.mark.parametrize(
    "words",
    [
        ["Terrible", "Poor", "Average", "Very good", "Excellent"],
        ["Very bad", "Bad", "Neutral", "Good", "Very good"],
        ["sehr unzufrieden", "unzufrieden", "neutral", "zufrieden", "sehr zufrieden"],
    ],
)
def test_five_strengths_of_words_lie_on_one_to_five(words):
    assert column(words).values.tolist() == [1, 2, 3, 4, 5]


def test_a_rating_out_of_another_top_is_not_taken_at_face_value():
    assert np.isnan(column(["4/5", "5/5", "3/10"]).values).tolist() == [False, False, True]


def test_leans_and_ratings_convert_both_ways():
    scale = Scale(20, 100, step=20)
    assert scale.lean(np.array([20, 60, 80])).tolist() == [-1, 0, 0.5]
    assert scale.rating(np.array([-3, 0.2, 0.3, 1.4])).tolist() == [20, 60, 80, 100]
    assert scale.values() == [20, 40, 60, 80, 100]
    tenths = Scale(1, 10, step=0.1)
    assert tenths.rating(tenths.lean(np.array(tenths.values()))).tolist() == tenths.values()
    assert [tenths.name(7.5), tenths.name(4.0), Scale(0, 1, labels=("No", "Yes")).name(1)] == [
        "7.5",
        "4",
        "Yes",
    ]


def test_an_assumed_scale_is_said_and_a_given_one_is_not(read):
    content = "rating,text\n5,Lovely lamp\n4,Good light\n"
    assert "1 to 5 is assumed" in read(content).reading.notes[0]
    given = read(content, scale=(0, 10)).reading
    assert (given.scale, given.notes) == (Scale(0, 10), ())


def test_no_usual_scale_asks_for_one(read):
    with pytest.raises(ColumnsError, match=r"150 to 900.*--scale") as asked:
        read("rating,text\n150,Dim lamp\n900,Good light\n")
    assert asked.value.field == "scale"


@pytest.mark.parametrize("ends", [(5, 1), (3, 3), (1, float("nan")), (0, float("inf"))])
def test_an_impossible_scale_is_refused(read, ends):
    with pytest.raises(StarlintError, match="not a rating scale"):
        read("rating,text\n5,Lovely lamp\n", scale=ends)

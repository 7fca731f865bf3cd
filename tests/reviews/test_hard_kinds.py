"""Exports whose names or habits mislead. All texts are model-written."""

# ruff: noqa: E501  (a survey's row reads best on one line)

import csv
import io
import json
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

from starlint.core.errors import StarlintError
from starlint.core.reviews import Choices, ColumnsError, Source, read_export

PRAISE = ["sturdy", "bright", "quiet", "handsome", "quick", "roomy"]
BLAME = ["flimsy", "dim", "noisy", "ugly", "slow", "cramped"]
PLAIN = "kitchen hall garden attic office porch cellar studio shed landing".split()  # noqa: SIM905
BOOKS = ["The Tin Meadow", "Harbour of Glass", "Seven Winters", "Good Ghosts", "A Road to Ys"]


def reviews(count=40, seed=0):
    """Ratings from 1 to 5, and texts that go with them."""
    chance = random.Random(seed)
    ratings = [n % 5 + 1 for n in range(count)]
    chance.shuffle(ratings)
    texts = [
        " ".join(chance.sample(PLAIN, 3) + chance.sample(PRAISE if rating > 3 else BLAME, 3))
        for rating in ratings
    ]
    return pd.DataFrame({"rating": ratings, "review": texts})


def cycle(values, count=40):
    return [values[n % len(values)] for n in range(count)]


def as_csv(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def roles(frame):
    reading = read_export(frame).reading
    return reading.text_columns, reading.product_column, reading.author_column


@pytest.mark.parametrize(
    "titles",
    [
        [f"{book}, Part {n}" for n, book in enumerate(cycle(BOOKS))],
        cycle(["Super King", "single", "Top bunk", "double"]),
    ],
)
def test_a_title_that_names_things_is_the_product(titles):
    assert roles(reviews().assign(Title=titles)) == (("review",), "Title", None)


def test_a_title_in_any_language_is_a_title_if_it_goes_with_the_rating():
    frame = reviews()
    frame["Title"] = np.where(frame.rating > 3, "Mainio Ostos", "Kehno Tuote")
    assert roles(frame) == (("Title", "review"), None, None)


def test_a_title_on_every_row_of_a_shelf_makes_no_reviews_of_them():
    frame = reviews().assign(title=[f"книга номер {n * 37}" for n in range(40)])
    frame.loc[10:, "review"] = ""
    assert read_export(frame).reading.usable_rows == 10


def test_a_shelf_without_a_header(read):
    frame = reviews()
    frame.loc[20:] = [0, ""]
    frame.insert(0, "book", [f"{book}, Part {n}" for n, book in enumerate(cycle(BOOKS))])
    frame = frame.assign(
        average=np.linspace(3.01, 4.57, 40).round(2), copies=cycle([0, 0, 0, 1, 2])
    )
    reading = read(frame.to_csv(index=False, header=False)).reading
    assert (reading.product_column, reading.rating_column, reading.scale.low) == (0, 1, 1)


def test_rows_that_were_written_twice_make_no_product_of_the_author():
    frame = reviews(10).assign(Name=[name.title() for name in PLAIN])
    assert roles(pd.concat([frame] * 4))[1:] == (None, "Name")


def test_a_name_beside_years_of_release_is_the_film():
    frame = reviews().assign(Name=[f"Film{chr(97 + n % 26)}{'x' * (n // 26)}" for n in range(40)])
    assert roles(frame.assign(Year=range(1970, 2010)))[1:] == ("Name", None)
    assert roles(frame.assign(Year=2024))[1:] == (None, "Name")


def test_columns_of_prose_are_joined_without_a_header_but_jobs_and_towns_are_not(read):
    jobs = [f"Senior clerk {n} (Former Employee) - Little Harbour, WS" for n in range(40)]
    frame = reviews().assign(job=jobs, more=reviews(seed=1).review)
    assert read(frame.to_csv(index=False, header=False)).reading.text_columns == (1, 3)


def test_siblings_are_joined_but_not_a_cleaned_copy():
    frame = reviews().rename(columns={"review": "food_comment"})
    frame["room_comment"] = reviews(seed=1).review
    frame["stemmed_comment"] = frame.food_comment.str.upper()
    assert roles(frame)[0] == ("food_comment", "room_comment")


@pytest.mark.parametrize(
    "reply",
    [
        "Dear guest {}, " + "{} " * 12,
        "Kiitos palautteestasi, asiakas {}! Välitämme sen eteenpäin ja palaamme asiaan pian.",
    ],
)
def test_a_reply_is_known_by_its_contents_and_named_in_a_note(reply):
    chance = random.Random(0)
    replies = [reply.format(n, *chance.choices(PLAIN, k=12)) for n in range(40)]
    reading = read_export(reviews().assign(comment=replies)).reading
    assert reading.text_columns == ("review",)
    assert 'Left out of the text: "comment"' in reading.notes[0]


def test_a_name_that_says_url_is_judged_by_its_cells():
    assert roles(reviews().assign(urlItemName=cycle(["lamp", "desk"])))[1] == "urlItemName"
    assert roles(reviews().assign(urlItemName=cycle(["/p/lamp", "/p/desk"])))[1] is None


def test_bare_na_is_missing_and_quoted_na_is_text(read):
    export = read('"title","text","stars"\nNA,"NA",1\nNA,NA,2\n"Fine","Good lamp",NA\nNA,"Dim",5\n')
    assert export.records.text.tolist() == ["NA", "", "Fine\nGood lamp", "Dim"]
    assert export.records.skipped.tolist() == ["", "no text", "no rating", ""]
    assert export.original.title.tolist() == ["NA", "NA", "Fine", "NA"]


@pytest.mark.parametrize(("texts", "low"), [("none", 1), ("praise", 1), ("blame", 0)])
def test_a_zero_is_no_rating_unless_its_texts_complain(texts, low):
    frame = reviews(300)
    zero = frame.index[frame.rating == (5 if texts == "praise" else 1)][:30]
    frame.loc[zero, "rating"] = 0
    if texts == "none":
        frame.loc[zero, "review"] = ""
    reading = read_export(frame).reading
    assert (reading.scale.low, reading.usable_rows) == (low, 300 - 30 * low)
    assert read_export(frame, Choices(scale=(0, 5))).reading.scale.low == 0


def files(**frames):
    return [Source(f"{name}.csv", f.to_csv(index=False).encode()) for name, f in frames.items()]


@pytest.mark.parametrize("rows", [40, 1000])
def test_files_on_different_scales_are_refused_unless_one_is_given(rows):
    both = files(a=reviews(rows), b=reviews(20).assign(rating=cycle(range(1, 11), 20)))
    with pytest.raises(ColumnsError, match=r"a.csv runs from 1 to 5, b.csv runs from 1 to 10"):
        read_export(both)
    assert read_export(both, Choices(scale=(1, 10))).reading.usable_rows == rows + 20


def test_a_short_file_of_low_ratings_is_not_on_another_scale():
    both = files(a=reviews(2).assign(rating=[2, 4]), b=reviews().assign(rating=cycle(range(1, 11))))
    assert read_export(both).reading.scale.high == 10


SATISFIED = ["Very dissatisfied", "Somewhat dissatisfied", "Neither satisfied nor dissatisfied"]
SATISFIED += ["Somewhat satisfied", "Very satisfied"]


@pytest.mark.parametrize(
    "answers",
    [
        SATISFIED,
        ["Not at all likely", "Not so likely", "Somewhat likely", "Very likely", "Extremely likely"],
        ["Not at all helpful", "Slightly helpful", "Moderately helpful", "Very helpful", "Extremely helpful"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Strongly disagree", "Disagree", "Somewhat disagree", "Neutral", "Somewhat agree", "Agree", "Strongly agree"],
    ],
)  # fmt: skip
def test_a_survey_with_two_header_rows_and_worded_answers(read, answers):
    header = [["Respondent ID", "How did our staff do?", "Why?"], ["", "Response", "Open-Ended"]]
    body = [
        [900 + n, *pair]
        for n, pair in enumerate(zip(cycle(answers), reviews().review, strict=True))
    ]
    export = read(as_csv(header + body))
    assert export.reading.rows == 40
    assert export.records.rating.tolist() == cycle(range(1, len(answers) + 1))


def test_a_surveys_questions_tell_the_roles_of_its_codes(read):
    header = [
        ["Progress", "Q1_GROUP", "Q1", "Q2", "Q3"],
        ["Progress", "How likely are you to recommend us? - Group", "How likely are you to recommend us?", "How many rooms did you book?", "What is the reason for your score?"],
        [json.dumps({"ImportId": name}) for name in "abcde"],
    ]  # fmt: skip
    scores = cycle([3, 10, 9, 7, 5, 8])
    body = [
        [100, 1 + (score > 6) + (score > 8), score, n % 4 + 1, text]
        for n, (score, text) in enumerate(zip(scores, reviews().review, strict=True))
    ]
    described = read(as_csv(header + body)).reading.describe()
    found = [described[field] for field in ("rows", "rating_column", "text_columns", "scale")]
    assert found == [40, "Q1", ["Q3"], [0, 10]]


def test_a_first_row_without_a_rating_is_no_header(read):
    assert read("text,stars\nA lovely lamp,not given\nDim,1\nFine,3\nGood,5\n").reading.rows == 4


@pytest.mark.parametrize("answers", [("Kehno", "Kelpo", "Mainio"), ("Bad", "So-so", "Good")])
def test_answers_that_cannot_be_ordered_are_asked_about_and_then_read(answers):
    frame = reviews().assign(rating=cycle(answers))
    with pytest.raises(ColumnsError, match="--rating-order") as asked:
        read_export(frame)
    assert (asked.value.field, asked.value.candidates) == ("rating_order", answers)
    export = read_export(frame.rename(columns={"rating": "x"}), Choices(rating_order=answers))
    assert export.records.rating.tolist() == cycle([1, 2, 3])
    assert export.reading.scale.labels == answers


@pytest.mark.parametrize(
    "cell", ["[%d]", '{"max": 5, "value": %d}', "{'rooms': 2.0, 'overall': %d.0}"]
)
def test_a_rating_inside_a_json_cell(cell):
    frame = reviews()
    export = read_export(frame.assign(rating=[cell % rating for rating in frame.rating]))
    assert export.records.rating.tolist() == frame.rating.tolist()


@pytest.mark.parametrize(
    "names",
    [
        ["商品名", "レビュー本文", "評価", "参考になった数", "投稿日"],
        ["상품명", "리뷰 내용", "별점", "좋아요", "작성일"],
        ["Sản phẩm", "Nội dung", "Số sao", "Likes", "Ngày"],
    ],
)
def test_headers_in_other_scripts(names):
    frame = reviews()
    columns = [cycle(BOOKS), frame.review, frame.rating, cycle([1, 2, 5]), "2024-03-04"]
    reading = read_export(pd.DataFrame(dict(zip(names, columns, strict=True)))).reading
    found = [reading.product_column, *reading.text_columns, reading.rating_column]
    assert [*found, reading.date_column] == [*names[:3], names[4]]


def test_reviews_that_list_their_comments_with_times_in_seconds(read):
    def review(n, rating, text):
        own = {"text": text, "starRating": rating, "lastModified": {"seconds": "1711324800"}}
        return {"reviewId": f"r{n}", "authorName": f"Ana {n}", "comments": [{"userComment": own}]}

    records = read(json.dumps({"reviews": [review(*r) for r in reviews().itertuples()]})).records
    assert (records.date[0], records.author[0]) == (pd.Timestamp("2024-03-25"), "Ana 0")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Отличная лампа, очень доволен покупкой"),
        ("gbk", "台灯很亮，做工也很好，非常满意。"),
        ("cp932", "とても明るくて、また買いたいと思います。"),
        ("cp949", "배송이 빠르고 품질이 좋아요"),
        ("cp1250", "Świetna lampa, dziękuję, polecam każdemu"),
        ("cp1254", "Çok güzel ürün, teşekkürler, kargo hızlı"),
        ("cp1252", "Très bonne lampe, livrée à temps"),
    ],
)
def test_encodings_are_found_and_named(read, encoding, text):
    export = read(f"stars,text\n5,{text}\n1,{text}\n".encode(encoding))
    assert export.records.text[0] == text
    assert "--encoding" in export.reading.notes[0]


@pytest.mark.parametrize(("encoding", "rows"), [("utf-8", 500), ("cp1252", 3)])
def test_a_stray_byte_costs_only_itself(read, encoding, rows):
    good = "5,Très bonne lampe livrée à temps\n".encode(encoding)
    export = read(b"stars,text\n" + good * rows + b"1,Trop sombre\x81\n")
    assert export.records.text[-2:].tolist() == ["Très bonne lampe livrée à temps", "Trop sombre�"]
    assert "could not be read, shown as �: 1." in export.reading.notes[-1]


def test_utf8_that_a_stray_byte_disguises_is_named_with_the_way_out(read):
    content = "stars,text\n5,Très bonne lampe livrée à temps\n".encode() + b"1,Trop sombre\x81\n"
    assert "--encoding utf-8" in read(content).reading.notes[-1]
    assert read(content, encoding="utf-8").records.text[0] == "Très bonne lampe livrée à temps"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_the_encoding_is_found_however_late_the_first_letter_comes(read, encoding):
    text = "Отличная лампа, очень доволен покупкой"
    content = "stars,text\n" + f"5,{'A lovely lamp. ' * 200}\n" * 100 + f"5,{text}\n"
    assert read(content.encode(encoding)).records.text.iloc[-1] == text


def test_an_encoding_can_be_chosen(read):
    content = "stars,text\n5,Ярко и тепло\n1,Тускло\n".encode("koi8-r")
    assert read(content, encoding="KOI8-R").records.text[1] == "Тускло"
    for wrong in ("klingon", "base64"):
        with pytest.raises(StarlintError, match=f'encoding "{wrong}"'):
            read(content, encoding=wrong)


@pytest.mark.parametrize("separator", ",;")
def test_rows_wrapped_whole_in_quotation_marks(read, separator):
    rows = [["stars", "text"], [5, f'Bright{separator} "warm" light'], [1, "Dim lamp"]]
    lines = as_csv(rows, delimiter=separator).splitlines()
    records = read(as_csv([[line] for line in lines], quoting=csv.QUOTE_ALL)).records
    assert records[["rating", "text"]].to_numpy().tolist() == rows[1:]


def test_products_that_differ_in_case_or_spacing_are_one():
    products = cycle(["Desk Lamp", "Desk Lamp", "desk  lamp", "DESKLAMP", "Desk"])
    found = read_export(reviews().assign(product=products)).records["product"]
    assert found.tolist() == cycle(["Desk Lamp"] * 4 + ["Desk"])


def test_an_archive_of_many_files_takes_its_places_from_their_folders(read):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for n, rating, text in reviews(30).itertuples():
            page = json.dumps({"reviews": [{"starRating": rating, "comment": text}]})
            archive.writestr(f"Takeout/account/location-{n // 10}/reviews-{n:02}.json", page)
    export = read(out.getvalue(), "takeout.zip")
    assert export.records["product"].tolist() == [f"location-{n // 10}" for n in range(30)]
    assert "folder was taken for the product" in export.reading.notes[0]


def test_columns_without_a_header_are_letters_to_people_and_keep_their_positions(read):
    content = reviews().assign(other=cycle([5, 3, 1, 2, 4])).to_csv(index=False, header=False)
    with pytest.raises(ColumnsError, match="column A, column C"):
        read(content)
    assert [read(content, rating=name).reading.rating_column for name in ("c", "2", 2)] == [2, 2, 2]


def test_numpy_values_are_plain_choices():
    given = Choices.of(text=np.int64(1), rating=np.int32(0), scale=np.array([1, 5]), date=None)
    assert json.dumps(given.made()) == '{"text": [1], "rating": 0, "scale": [1.0, 5.0]}'
    assert Choices.of(text=np.arange(2)).text == Choices.of(text=[np.int8(0), 1]).text == (0, 1)

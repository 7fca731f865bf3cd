"""Annotation tools' files, and columns that only their contents explain. All model-written."""

# ruff: noqa: E501  (a case reads best on one line)

import json
import random

import pandas as pd
import pytest

from starlint.core.reviews import Choices, ColumnsError, read_export

COUNT = 20
STARS = [1, 5, 4, 2, 5, 3, 5, 1, 4, 2] * 2
WORDS = "we put it in the hall by our old desk and lit it on most dark days since then"
TEXTS = [
    " ".join(["Very good," if stars > 3 else "Bad,", *random.Random(n).sample(WORDS.split(), 9)])
    for n, stars in enumerate(STARS)
]
SIDES = ["Positive" if stars > 3 else "Negative" for stars in STARS]
FRAME = pd.DataFrame({"rating": STARS, "review": TEXTS})
DAYS = [f"2024-03-{n + 1:02}" for n in range(COUNT)]
REPLIES = [f"Thank you for your review, we have told team {n}." for n in range(COUNT)]
BOOKS = ["The Tin Meadow", "Harbour of Glass", "Seven Winters", "A Road to Ys"]


def cycle(values):
    return [values[n % len(values)] for n in range(COUNT)]


def task(n, values, **result):
    """A task with an annotation for each value, beside a model's prediction."""
    results = [
        {
            "id": "aB3",
            "from_name": "q",
            "to_name": "text",
            "type": next(iter(value)),
            "value": value,
        }
        for value in values
    ]
    annotations = [
        {"id": n, "completed_by": who, "result": [each | result], "was_cancelled": False}
        | {"lead_time": 4.2, "result_count": 1, "task": n, "project": 3, "prediction": {}}
        for who, each in enumerate(results, 1)
    ]
    guess = {"model_version": "m1", "score": 0.8, "result": [{"value": {"rating": n % 5 + 1}}]}
    counts = {
        "inner_id": n,
        "total_annotations": len(values),
        "project": 3,
        "updated_by": n % 2 + 1,
    }
    data = {"data": {"text": TEXTS[n]}, "predictions": [guess]}
    return {"id": n, "annotations": annotations} | data | counts


OPTIONS = [{"id": n, "text": f"It deserves {n} of our stars"} for n in range(1, 6)]
RATED = {
    "results": lambda n: task(n, [{"rating": STARS[n]}]),
    "results of several people": lambda n: task(n, [{"rating": STARS[n]}] * (1 + n % 9)),
    "results of any type": lambda n: task(n, [{"number": STARS[n]}]),
    "results with a remark": lambda n: task(n, [{"rating": STARS[n]}, {"text": [TEXTS[n][::-1]]}]),
    "responses": lambda n: {
        "fields": {"text": TEXTS[n]},
        "suggestions": {"rating": {"value": n % 5 + 1, "score": 0.8, "agent": "m1"}},
        "responses": {"rating": [{"value": STARS[n], "user_id": "u-1"}]},
    },
    "responses to any question": lambda n: {
        "fields": {"text": TEXTS[n]},
        "suggestions": {"quality": {"value": n % 5 + 1}},
        "responses": {"quality": [{"value": STARS[n], "user_id": "u-1"}]},
    },
    "flat responses": lambda n: {
        "text": TEXTS[n],
        "rating.responses": [STARS[n]],
        "rating.responses.status": ["submitted"],
        "rating.suggestion": n % 5 + 1,
    },
    "accepted options": lambda n: {
        "text": TEXTS[n],
        "_input_hash": -91_234_567 * n,
        "options": OPTIONS,
        "accept": [STARS[n]],
        "answer": "accept",
        "_annotator_id": "set-ana",
    },
    "a model's stars": lambda n: {"text": TEXTS[n], "model_stars": n % 5 + 1, "gold": STARS[n]},
}
LABELLED = {
    "choices": lambda n: task(n, [{"choices": [SIDES[n]]}]),
    "accepted predictions": lambda n: task(n, [{"choices": [SIDES[n]]}], score=0.93),
    "labels": lambda n: {"id": n, "text": TEXTS[n], "label": [SIDES[n]], "Comments": []},
    "accepted options": lambda n: {
        "text": TEXTS[n],
        "options": [{"id": side, "text": side} for side in ("Positive", "Negative")],
        "accept": [SIDES[n]],
        "answer": "accept",
        "meta": {"score": 0.5 + n / 50},
    },
    "annotation": lambda n: {
        "text": TEXTS[n],
        "prediction": [{"label": "Positive" if n % 2 else "Negative", "score": 0.9}],
        "annotation": SIDES[n],
    },
}


@pytest.mark.parametrize(
    ("record", "ratings"),
    [pytest.param(record, STARS, id=kind) for kind, record in RATED.items()]
    + [pytest.param(r, [int(s > 3) for s in STARS], id=kind) for kind, r in LABELLED.items()],
)
def test_a_persons_label_is_the_rating_and_a_models_is_not(read, record, ratings):
    export = read(json.dumps([record(n) for n in range(COUNT)]))
    assert export.records.text.tolist() == TEXTS
    assert export.records.rating.tolist() == ratings
    assert export.reading.product_column is None


def test_annotators_who_differ_are_counted_in_a_note(read):
    tasks = [task(n, [{"rating": STARS[n]}, {"rating": 5}]) for n in range(COUNT)]
    export = read(json.dumps(tasks))
    assert export.records.rating.tolist() == STARS
    assert any("that differ: 14. The first is used" in note for note in export.reading.notes)


@pytest.mark.parametrize(
    "record",
    [
        lambda n, word: task(n, [{"choices": [word]}]),
        lambda n, word: {"text": TEXTS[n], "label": "POSITIVE", "answer": word},
    ],
)
def test_annotations_in_unknown_words_are_asked_about(read, record):
    words = ("huono", "hyvä")
    content = json.dumps([record(n, words[n % 2]) for n in range(COUNT)])
    with pytest.raises(ColumnsError, match="--rating-order") as asked:
        read(content)
    assert asked.value.candidates == words
    export = read(content, rating_order=words)
    assert (export.records.rating.tolist(), export.reading.scale.labels) == (cycle([1, 2]), words)


def test_a_number_that_never_varies_is_no_rating_unless_it_is_called_one():
    with pytest.raises(ColumnsError, match="no rating column"):
        read_export(FRAME.assign(rating=3).rename(columns={"rating": "project"}))


def test_a_prediction_alone_is_no_rating():
    with pytest.raises(ColumnsError, match="no rating column"):
        read_export(FRAME.rename(columns={"rating": "predicted_rating"}))


@pytest.mark.parametrize("constant", [4, 5])
@pytest.mark.parametrize("name", ["mark", "service_rating", "label"])
def test_a_rating_that_never_varies_gives_way(constant, name):
    reading = read_export(FRAME.assign(**{name: STARS, "rating": constant})).reading
    assert reading.rating_column == name
    assert any('never varies: "rating"' in note for note in reading.notes)


def test_an_export_of_only_five_stars_keeps_its_rating():
    frame = FRAME.assign(rating=5, service_rating=cycle([4, 5, 5, 3]), guests=cycle([1, 2]))
    assert read_export(frame).reading.rating_column == "rating"


@pytest.mark.parametrize("key", ["sections", "answers", "comments"])
@pytest.mark.parametrize(
    "pair",
    [lambda q, a: {q: a}, lambda q, a: {"question": q, "answer": a, "id": "q1"}],
)
def test_a_body_that_is_a_list_of_answers(read, key, pair):
    def record(n):
        asked = [("How was it?", TEXTS[n]), ("What did you dislike?", "Nothing" if n else "Fees")]
        return {"title": f"My verdict {n}", "stars": STARS[n], key: [pair(*each) for each in asked]}

    records = read(json.dumps([record(n) for n in range(COUNT)])).records
    assert records.text[0] == f"My verdict 0\n{TEXTS[0]}\nDisliked: Fees"
    assert records.text[1] == f"My verdict 1\n{TEXTS[1]}"


def test_other_peoples_comments_are_left_out_with_a_note(read):
    records = [
        {"stars": stars, "text": text, "comments": [{"user": "Ana", "text": reply}]}
        for stars, text, reply in zip(STARS, TEXTS, REPLIES, strict=True)
    ]
    export = read(json.dumps(records))
    assert export.records.text.tolist() == TEXTS
    assert 'Left out of the text: "comments"' in export.reading.notes[0]


@pytest.mark.parametrize(
    ("columns", "date"),
    [
        ({"replied_at": DAYS}, None),
        ({"response": REPLIES, "response_date": DAYS}, None),
        ({"date": "2 weeks ago", "response_date": DAYS}, "date"),
        ({"comment": REPLIES[:8] + [""] * 12, "comment_date": DAYS[:8] + [""] * 12}, None),
        ({"response_date": DAYS}, "response_date"),
    ],
)
def test_a_replys_date_is_not_the_reviews(columns, date):
    assert read_export(FRAME.assign(**columns)).reading.date_column == date


def test_a_note_masks_the_cell_that_it_quotes():
    days = ["ask for the day at the address ana.berg@example.org", *DAYS[1:]]
    [note] = read_export(FRAME.assign(date=days)).reading.notes
    assert "could not be read: 1" in note
    assert "ana.b" not in note


def test_how_a_character_is_stored_changes_neither_the_models_text_nor_the_product():
    texts = ["Très bien", "Tre\u0300s bien", "\x1b[32mTrès bien\x1b[0m", "Très bien\0"]
    products = ["Chef's Knife - Oak"] * 3 + ["Chef’s Knife – Oak"]
    records = read_export(FRAME.assign(review=cycle(texts), product=cycle(products))).records
    assert set(records.model_text) == {"Très bien"}
    assert set(records["product"]) == {products[0]}


ISBNS = [f"97801234{n:05}" for n in range(COUNT)]


@pytest.mark.parametrize(
    ("columns", "product"),
    [
        ({"yritys": cycle(["Fernholt", "Quaybridge", "Spotify"])}, "yritys"),
        ({"domain": cycle(["lamps.example", "desks.example"])}, "domain"),
        ({"ISBN": cycle(ISBNS[:4]), "Werk": cycle(BOOKS)}, "Werk"),
        ({"ISBN": ISBNS, "Werk": [f"{b}, Part {n}" for n, b in enumerate(cycle(BOOKS))]}, "Werk"),
        ({"ISBN": cycle(['="0123456789"', '=""', '="012345678X"', '=""']), "Werk": cycle(BOOKS)}, "Werk"),
        ({"sku": cycle(["A-1", "A-2", "A-3", "A-4"]), "maker": cycle(["Fernholt", "Quaybridge"])}, "sku"),
        ({"Collector ID": cycle(range(4001, 4007))}, None),
        ({"Campaign ID": cycle([4001, 4002])}, None),
        ({"Campaign ID": cycle(range(4001, 4007)), "Kohde": cycle(BOOKS)}, "Kohde"),
        ({"party": cycle(["Family", "Couple", "Business"])}, None),
        ({"maa": cycle(["Denmark", "Belgium", "Portugal"])}, None),
        ({"moderation": cycle(["approved", "pending"])}, None),
    ],
)  # fmt: skip
def test_the_product_is_told_by_its_contents(columns, product):
    assert read_export(FRAME.assign(**columns)).reading.product_column == product


@pytest.mark.parametrize("header", [["tunne", "teksti"], ["label", "text"], False])
def test_label_words_in_an_unknown_language_are_asked_about(read, header):
    words = ["kielteinen", "neutraali", "myönteinen"]
    content = FRAME.assign(rating=cycle(words)).to_csv(index=False, header=header)
    with pytest.raises(ColumnsError, match="--rating-order") as asked:
        read(content)
    assert asked.value.candidates == tuple(words)
    assert read(content, rating_order=tuple(words)).records.rating.tolist() == cycle([1, 2, 3])


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (["Mainio ostos", "Aivan mainio"], ["Kehno ostos", "Aivan kehno"]),
        (["Best of the Bunch", "Love the Light"], ["Worst of the Lot", "Not for the Hall"]),
    ],
)
def test_titles_without_a_header_join_the_text(read, good, bad):
    titles = [(good if stars > 3 else bad)[n % 2] for n, stars in enumerate(STARS)]
    frame = pd.DataFrame({0: STARS, 1: titles, 2: TEXTS})
    reading = read(frame.to_csv(index=False, header=False)).reading
    assert (reading.text_columns, reading.product_column) == ((1, 2), None)


@pytest.mark.parametrize("name", ["owner_reply", "product_description", "text_en", "misc", 2])
def test_prose_is_in_the_text_or_in_a_note(name):
    frame = FRAME.set_axis([0, 1], axis=1) if name == 2 else FRAME.copy()
    places = ["hall", "attic", "porch", "cellar", "shed"]
    frame[name] = cycle([f"lamp{' made of oak for the' * (name != 2)} {p}" for p in places])
    reading = read_export(frame, Choices(product="")).reading
    shown = "column C" if name == 2 else f'"{name}"'
    assert any(f"Left out of the text: {shown}" in note for note in reading.notes)

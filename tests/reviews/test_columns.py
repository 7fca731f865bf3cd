"""Layouts that the shared exports do not have. All names and texts are model-written."""

# ruff: noqa: E501  (a layout reads best on one line)

import csv
import io
import random

import pandas as pd
import pytest

from starlint.core.reviews import ColumnsError, read_export
from starlint.core.reviews.names import find_column

OPINIONS = [
    ("Avoid", "Fell apart within the first week and nobody answered my emails.", 1),
    ("Not as pictured", "Smaller than it looks, and the colour is badly off.", 2),
    ("Okay for now", "Does the job, though the finish could be a good deal better.", 3),
    ("Solid choice", "Comfortable and quiet, with only a small wait at the start.", 4),
    ("Love it", "Better than I had hoped, and it came two days early!", 5),
    ("Very pleased", "Friendly people and a great result, we will be back soon.", 5),
]
FIRST = ["Ana", "Bram", "Chloe", "Dario", "Edda", "Femi", "Greta", "Hugo"]
THINGS = ["Harbour Lamp", "Linden House", "Alder Desk 120"]
STORY = (
    "we came by train on a wet day found our room then ate fish near old harbour walls before dark"
)
ROWS = 24


def opinion(i):
    return OPINIONS[i // 3 % 6]


def varied(text, i):
    return f"{text} {'Really. ' * (i % 3)}That was in week {i + 1}."


KINDS = {
    "text": lambda i, r: varied(opinion(i)[1], i),
    "title": lambda i, r: opinion(i)[0],
    "prose": lambda i, r: f"Thank you, {FIRST[i % 8]}, we have passed this on to team {i}.",
    "story": lambda i, r: " ".join(r.sample(STORY.split(), 14)),
    "blurb": lambda i, r: f"The {THINGS[i % 3]} is made by hand from oak and steel in our works.",
    "praise": lambda i, r: r.choice(["The quiet garden", "Kind staff", "Large bright rooms"]),
    "complaint": lambda i, r: r.choice(["Thin walls", "Slow lifts", "Cold coffee at breakfast"]),
    "stars": lambda i, r: opinion(i)[2],
    "ten": lambda i, r: opinion(i)[2] * 2 - i % 2,
    "tenths": lambda i, r: round(opinion(i)[2] * 2 - i % 4 * 0.3, 1),
    "drawn": lambda i, r: ("★" * opinion(i)[2]).ljust(5, "☆"),
    "sub": lambda i, r: r.randint(1, 5),
    "class": lambda i, r: [3, 4, 5][i % 3],
    "average": lambda i, r: [4.3, 3.8, 4.5][i % 3],
    "votes": lambda i, r: r.choice([0, 0, 0, 1, 2, 5]),
    "yes": lambda i, r: "yes" if opinion(i)[2] > 3 else "no",
    "bit": lambda i, r: int(opinion(i)[2] > 3),
    "side": lambda i, r: "positive" if opinion(i)[2] > 3 else "negative",
    "flag": lambda i, r: r.choice(["true", "false"]),
    "thing": lambda i, r: THINGS[i % 3],
    "one": lambda i, r: THINGS[1],
    "code": lambda i, r: f"B0{i % 3}X7Q",
    "person": lambda i, r: f"{FIRST[i % 8]} {'KLM'[i // 8]}.",
    "serial": lambda i, r: i + 1,
    "id": lambda i, r: f"r{r.getrandbits(40):x}",
    "day": lambda i, r: f"2024-03-{i + 1:02}",
    "unix": lambda i, r: 1_700_000_000 + i * 90_000,
    "url": lambda i, r: f"https://example.org/r/{i}",
    "mail": lambda i, r: f"someone{i}@example.org",
    "word": lambda i, r: r.choice(["Alpha", "Beta", "Gamma"]),
    "empty": lambda i, r: "",
}

# "name=kind:role", where the role is T(ext), R(ating), P(roduct), D(ate) or A(uthor).
LAYOUTS = [
    "Datum=day:D|Artikel=thing:P|Kunde=person:A|Sterne=stars:R|Überschrift=title:T|Bewertung=text:T|Antwort=prose",
    "Bewertungsdatum=day:D|Produktname=thing:P|Gesamtbewertung=stars:R|Bewertungstext=text:T|Bewertung Versand=sub",
    "Bestellnummer=id|Bewertung=stars:R|Kommentar=text:T|Hilfreich=votes|Menge=sub",
    "Date de l'avis=day:D|Nom du produit=thing:P|Auteur=person:A|Note=stars:R|Titre=title:T|Commentaire=text:T|Réponse du vendeur=prose|Note moyenne=average",
    "Établissement=thing:P|Note globale=ten:R|Note propreté=sub|Points positifs=praise:T|Points négatifs=complaint:T",
    "Fecha=day:D|Producto=thing:P|Usuario=person:A|Puntuación=stars:R|Título=title:T|Opinión=text:T|Votos útiles=votes",
    "Data=day:D|Prodotto=thing:P|Utente=person:A|Voto=stars:R|Recensione=text:T|Traduzione=prose|Risposta=prose",
    "submission_date=day:D|reviewer_id=id:A|product_id=code|product_name=thing:P|product_brand=word|review_title=title:T|overall_rating=stars:R|recommend_to_a_friend=yes|review_text=text:T|reviewer_birth_year=serial",
    "order_id=id|review_score=stars:R|review_comment_title=title:T|review_comment_message=text:T|review_creation_date=day:D|review_answer_timestamp=day",
    "Datum=day:D|Naam=person:A|Cijfer=ten:R|Pluspunten=praise:T|Minpunten=complaint:T|Toelichting=text:T",
    "Data dodania=day:D|Nazwa produktu=thing:P|Autor=person:A|Ocena=stars:R|Treść opinii=text:T",
    "Betyg=stars:R|Rubrik=title:T|Omdöme=text:T|Namn=person:A|Datum=day:D",
    "Оценка=stars:R|Отзыв=text:T|Дата=day:D|Товар=thing:P",
    "Βαθμός=stars:R|Σχόλιο=text:T|Ημερομηνία=day:D",
    "Id=serial|ProductId=code:P|UserId=id|ProfileName=person:A|HelpfulnessNumerator=sub|HelpfulnessDenominator=sub|Score=stars:R|Time=unix:D|Summary=title:T|Text=text:T",
    "id=code|name=thing:P|brand=word|reviews.date=day:D|reviews.dateSeen=day|reviews.doRecommend=yes|reviews.numHelpful=votes|reviews.rating=stars:R|reviews.text=text:T|reviews.title=title:T|reviews.username=person:A",
    "rating=stars:R|date=day:D|variation=word|verified_reviews=text:T|feedback=bit",
    "firm=thing:P|date_review=day:D|job_title=word|overall_rating=stars:R|work_life_balance=sub|culture_values=sub|recommend=yes|headline=title:T|pros=praise:T|cons=complaint:T",
    "title=one:P|totalScore=average|name=person:A|stars=stars:R|text=text:T|textTranslated=prose|publishedAtDate=day:D|scrapedAt=day|responseFromOwnerText=prose|reviewUrl=url",
    "business_id=code|name=thing:P|stars_x=class|review_count=votes|user_id=id:A|stars_y=stars:R|useful=sub|text=text:T|date=day:D",
    "hotel=thing:P|stars=class|score=tenths:R|liked=praise:T|disliked=complaint:T",
    "uniqueID=serial|drugName=thing:P|condition=word|review=text:T|rating=ten:R|date=day:D|usefulCount=votes",
    "airline_name=thing:P|author=person:A|date=day:D|content=text:T|seat_comfort_rating=sub|overall_rating=ten:R|value_money_rating=sub|recommended=bit",
    "app_id=code|app_name=thing:P|review_id=serial|review=text:T|timestamp_created=unix:D|timestamp_updated=unix|voted_up=flag:R|votes_up=votes|steam_purchase=flag|author.steamid=id:A",
    "Timestamp=day:D|Email Address=mail:A|How would you rate your stay with us?=stars:R|Tell us about your time here=text:T",
    "Respondent ID=id:A|How likely are you to recommend us to a friend?=ten:R|What is the reason for your score?=text:T",
    "What did you like best?=praise:T|What did you dislike?=complaint:T|Rating=stars:R",
    "Review ID=id|Product Title=thing:P|Product Description=blurb|Review Score=stars:R|Review Title=title:T|Review Content=text:T|Display Name=person:A|Comment Content=empty|Sentiment Score=sub",
    "title=thing:P|description=blurb|average_rating=average|rating=stars:R|body=text:T",
    "Review Id=id|Review Created (UTC)=day:D|Review Consumer User Id=id|Review Username=person:A|Review User Email=mail|Review Title=title:T|Review Content=text:T|Review Stars=stars:R|Source Of Review=word|Company Response=prose",
    "comment_ID=serial|comment_post_ID=code:P|comment_author=person:A|comment_date=day:D|comment_content=text:T|comment_approved=bit|rating=stars:R",
    "REVIEWID=id|PRODUCTNAME=thing:P|STARRATING=stars:R|REVIEWTEXT=text:T|REVIEWDATE=day:D|USERNAME=person:A",
    "review=text:T|sentiment=side:R",
    "Review=text:T|Liked=bit:R",
    "label=bit:R|sentence=text:T|idx=serial",
    "a=serial|b=text:T|c=drawn:R|d=sub|e=day:D",
    "Number of stars=stars:R|Number of ratings=sub|Description=text:T",
    "rating=stars:R|stars=drawn|text=text:T|review_text=text",
    "Rating=stars:R|Notes=text:T|Order date=day|Review date=day:D",
    "text=text:T|clean_text=prose|rating=stars:R|predicted_rating=sub",
    "=serial|Restaurant=thing:P|Reviewer=person:A|Review=text:T|Rating=stars:R|Metadata=word|Time=day:D|Pictures=votes",
    "rating=stars:R|title=title:T|text=text:T|images=empty|asin=code:P|parent_asin=code|user_id=id:A|timestamp=unix:D|helpful_vote=votes|verified_purchase=flag",
    "name=person:A|body=text:T|handle=thing:P|productId=code|rating=stars:R|sku=code|dateCreated=day:D|countryCode=word|email=mail|title=title:T|reply=prose",
    "Name=person:A|Email=mail|Sale Date=day|Feedback Date=day:D|Product Id=code:P|Service Rating=stars:R|Service Comment=text:T",
    "id=id|filtered=flag|text=text:T|rating=stars:R|title=title:T|likes=votes|experienced=day|published=day:D|source=url",
    "id=id|status=word|rating=stars:R|email=mail|img=url|nickname=person:A|full_name=person|review=text:T|date=day:D|productId=code|handle=thing:P|variant=word|replied_at=day",
    "Id=code|Title=thing:P|Price=average|User_id=id|profileName=person:A|review/helpfulness=votes|review/score=stars:R|review/time=unix:D|review/summary=title:T|review/text=text:T",
    "beer_name=thing:P|review_time=unix:D|review_overall=stars:R|review_aroma=sub|review_taste=sub|review_profilename=person:A|review_text=text:T",
    "critic_name=person:A|top_critic=flag|publisher_name=word|movie_title=thing:P|review_score=drawn:R|review_date=day:D|review_content=text:T",
    "review_id=id|pseudo_author_id=id|author_name=person:A|review_text=text:T|review_rating=stars:R|review_likes=votes|author_app_version=average|review_timestamp=day:D",
    "product_name=thing:P|product_price=average|Rate=stars:R|Review=title:T|Summary=text:T|Sentiment=side",
    "Review_ID=id|Rating=stars:R|Year_Month=day:D|Reviewer_Location=word|Review_Text=text:T|Branch=thing:P",
    "Course=thing:P|Instructor=person|Student=person:A|Stars given=stars:R|Comments=text:T|Week=sub",
    "ticket_id=serial|agent_name=word|customer_name=person:A|csat_score=stars:R|customer_remarks=text:T|survey_response_date=day:D",
    "Hotel=thing:P|Hotel stars=class|Hotel rating=average|Guest rating=ten:R|Guest comment=text:T|Hotel comment=prose|Nights=sub",
    "points=stars:R|winery=word:P|taster_name=person:A|description=text:T|price=ten",
    "Movie=thing:P|User=person:A|Ratings=ten:R|Reviews=text:T|Spoiler=bit|Up=votes|Down=votes",
    "im:rating.label=stars:R|im:version.label=average|title.label=title:T|content.label=text:T|author.name.label=person:A|im:voteSum.label=votes|updated.label=day:D",
    "reviewRating.ratingValue=stars:R|reviewRating.bestRating=class|reviewBody=text:T|name=title:T|author.name=person:A|datePublished=day:D|itemReviewed.name=thing:P",
    "Kundenname=person:A|Erstellt am=day:D|Shop=one|Artikelbezeichnung=thing:P|Note=stars:R|Freitext=text:T|Händlerkommentar=prose",
    "Nome do cliente=person:A|Data da avaliação=day:D|Nota=stars:R|Avaliação=text:T|Resposta da loja=prose|Produto=thing:P",
    "Hodnocení=stars:R|Text recenze=text:T|Klady=praise:T|Zápory=complaint:T|Datum=day:D",
    "Ürün=thing:P|Puan=stars:R|Yorum=text:T|Tarih=day:D|Kullanıcı=person:A",
    "Session name=thing:P|Session rating=stars:R|Suggestions=text:T",
    "floor=sub|recommended=yes:R|text=text:T",
    "mark=stars:R|recommended=yes|text=text:T",
    "Rating (max 5)=stars:R|text=text:T",
    "Q1=stars:R|Q2=text:T|StartDate=day:D",
    "stars=stars:R|text=text:T|text_en=prose|language=word",
    "Unnamed: 0=serial|index=serial|score=stars:R|summary=text:T",
    "asin=code:P|Score (out of 10)=ten:R|Review 1=text:T|Reviewer rank=sub|Stars per reviewer=average",
    "Rating=stars:R|Review=text:T|Management response=prose|Review title=title:T|Trip type=word|Date of stay=day|Published=day:D",
]
HEADERLESS = [
    "=stars:R|=title:T|=text:T",
    "=text:T|=side:R",
    "=serial|=day:D|=person:A|=stars:R|=text:T",
    "=thing:P|=votes|=drawn:R|=text:T|=unix:D",
    "=id|=text:T|=ten:R|=flag",
]


def build(layout, header=True):
    columns = [
        (name, *spec.partition(":")[::2])
        for name, spec in (c.split("=") for c in layout.split("|"))
    ]
    chance = random.Random(0)
    out = io.StringIO()
    csv.writer(out).writerows(
        [[name for name, _, _ in columns]] * header
        + [[KINDS[kind](i, chance) for _, kind, _ in columns] for i in range(ROWS)]
    )
    return out.getvalue(), {
        role: [name if header else i for i, (name, _, r) in enumerate(columns) if r == role]
        for role in "TRPDA"
    }


@pytest.mark.parametrize("layout", LAYOUTS + HEADERLESS, ids=lambda layout: layout[:40])
def test_roles_are_found_from_names_and_contents(read, layout):
    content, expected = build(layout, header=layout in LAYOUTS)
    reading = read(content).reading
    found = [
        reading.rating_column,
        reading.product_column,
        reading.date_column,
        reading.author_column,
    ]
    assert sorted(reading.text_columns) == sorted(expected["T"])
    assert found == [(expected[role] or [None])[0] for role in "RPDA"]
    assert reading.usable_rows == ROWS


@pytest.mark.parametrize(
    ("layout", "field", "candidates"),
    [
        ("rating=stars|score=sub|text=text", "rating", ("rating", "score")),
        ("Food=stars|Service=sub|Comment=text", "rating", ("Food", "Service")),
        ("rating=stars|comment=text|feedback=story", "text", ("comment", "feedback")),
    ],
)
def test_two_plausible_readings_that_differ_are_asked_about(read, layout, field, candidates):
    content, _ = build(layout)
    with pytest.raises(
        ColumnsError, match=f'"{candidates[0]}", "{candidates[1]}".*--{field}'
    ) as asked:
        read(content)
    assert (asked.value.field, asked.value.candidates) == (field, candidates)
    assert list(asked.value.preview) == list(asked.value.columns)
    answer = {field: candidates[1] if field == "rating" else candidates[1:]}
    assert read(content, **answer).reading.usable_rows == ROWS


@pytest.mark.parametrize(
    ("layout", "field"),
    [
        ("hotel=thing|rating=average|text=text", "rating"),
        ("id=serial|helpful_votes=sub|verified=flag|text=text", "rating"),
        ("rating=stars|owner_reply=prose|product_description=blurb", "text"),
    ],
)
def test_averages_votes_and_replies_do_not_stand_in_for_a_missing_column(read, layout, field):
    with pytest.raises(ColumnsError, match=f"no {field} column") as refused:
        read(build(layout)[0])
    assert refused.value.field == field


def test_an_unreadable_rating_column_is_not_passed_over_for_a_worse_one(read):
    with pytest.raises(ColumnsError, match='"rating" holds answers that'):
        read(build("rating=word|recommended=yes|text=text")[0])


def test_chosen_names_ignore_case_and_padding_and_can_be_none(read):
    content, _ = build("Rating=stars|Service=sub|Text=text|Product=thing|Date=day")
    reading = read(content, rating=" SERVICE ", product="", date="").reading
    assert (reading.rating_column, reading.product_column, reading.date_column) == (
        "Service",
        None,
        None,
    )


def test_positions_can_be_chosen_as_strings(read):
    content, _ = build("=stars|=sub|=text", header=False)
    reading = read(content, rating="1", text=("2",)).reading
    assert (reading.rating_column, reading.text_columns) == (1, (2,))


def test_a_chosen_column_that_is_missing_lists_those_there_are(read):
    with pytest.raises(ColumnsError, match=r'no column "body".*"rating", "text".*--text'):
        read("rating,text\n5,Lovely lamp\n", text=("body",))


def test_a_department_is_no_product():
    table = pd.DataFrame(
        [(n % 12, ["Tops", "Shoes"][n % 2], n % 5 + 1, f"It fits well, {n}") for n in range(60)],
        columns=["Garment ID", "Department Name", "Rating", "Review"],
    )
    assert read_export(table).reading.product_column == "Garment ID"


@pytest.mark.parametrize(
    ("name", "columns", "found"),
    [
        ("Part", ["part", "Part"], "Part"),
        (" PÄRT", ["text", "Part"], "Part"),
        ("1", ["text", "Part"], "Part"),
        ("0", ["text", "0"], "0"),
        ("b", [0, 1], 1),
        ("Column B", [0, 1], 1),
        ("0", [0, 1], 0),
        ("2", ["text", "Part"], None),
        ("b", ["text", "Part"], None),
    ],
)
def test_a_column_is_found_by_name_letter_or_position(name, columns, found):
    assert find_column(name, columns) == found

import pandas as pd
import pytest

from starlint.core.reviews.text import join_text


def joined(**cells):
    typed, cleaned = join_text(pd.DataFrame([cells], dtype="str"), list(cells))
    return typed[0], cleaned[0]


@pytest.mark.parametrize(
    ("typed", "cleaned"),
    [
        ("Warm.<br /><br />Too &#34;warm&#34; &amp; dear", 'Warm. Too "warm" & dear'),
        ("<b>Never</b> again, size <3 and >1 <sigh>", "Never again, size <3 and >1 <sigh>"),
        ("Bought for R&D&not used", "Bought for R&D&not used"),
        ('First\\nthey \\"fixed\\" it', 'First they "fixed" it'),
        ("(Translated by Google) Cold (Original) Froid", "Froid"),
        ("Froid\n\n(Translated by Google)\nCold", "Froid"),
        ("(Translated by Google) Cold", "Cold"),
        ("N/A", "N/A"),
        ("Five Stars", "Five Stars"),
    ],
)
def test_the_model_reads_clean_text_and_people_the_original(typed, cleaned):
    assert joined(text=typed) == (typed, cleaned)


@pytest.mark.parametrize(
    "title", ["Five Stars", "One Star", "5.0 out of 5 stars", "Fünf Sterne", "★★★★★"]
)
def test_a_title_made_from_the_stars_is_no_evidence(title):
    assert joined(title=title, text="It broke") == (f"{title}\nIt broke", "It broke")


def test_a_title_with_words_of_its_own_is_kept():
    assert joined(title="5 stars - love it", text="Sturdy")[1] == "5 stars - love it. Sturdy"
    assert joined(title="Great!", text="Sturdy")[1] == "Great! Sturdy"


def test_liked_and_disliked_keep_their_meaning():
    assert joined(pros="The bed", cons="The view") == (
        "Liked: The bed\nDisliked: The view",
        "Liked: The bed. Disliked: The view",
    )
    assert joined(Negative_Review="No Negative", Positive_Review="Bed")[1] == "Liked: Bed"
    assert joined(pros="Nothing", cons="n/a")[1] == "Liked: Nothing"
    assert joined(pros="Bed", cons="Nothing")[1] == "Liked: Bed"

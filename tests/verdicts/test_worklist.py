from datetime import date

import numpy as np
import pandas as pd
import pytest

from starlint.core.audit.triage import load_worklist
from starlint.core.models.protocols import Predictions
from starlint.core.ranking import evidence
from starlint.core.ranking.neighbours import nearest_reviews
from starlint.core.report.cards import scored_review
from starlint.core.store import text_facts
from starlint.core.store.selections import find_selection, save_selection
from starlint.core.verdicts.log import record, standing_verdicts
from starlint.core.verdicts.view import QueueView, in_order
from starlint.core.verdicts.worklist import COMPLAINTS, PRAISE, Filters


@pytest.mark.parametrize(
    ("chosen", "reviews"),
    [
        (Filters(products=["Lamp"]), {0, 1}),
        (Filters(ratings=[1]), {2}),
        (Filters(direction=COMPLAINTS), {0, 1}),
        (Filters(direction=PRAISE), {2}),
        (Filters(columns={"product": ["Pan"]}), {2}),
        (Filters(columns={"date": "-02-"}), {1}),
        (Filters(since=date(2024, 2, 20), until=date(2024, 2, 20)), {1}),
        (Filters(min_words=2, max_words=2), {0}),
        (Filters(words="(SIC) broke"), {1}),
        (Filters(suspects_only=True, ratings=[5]), {1}),
    ],
)
def test_each_filter(make_audit, chosen, reviews):
    audit = make_audit(
        [(5, "Lovely lamp", 1), (5, "It broke (sic)", -1), (1, "Useless", -1)],
        product=["Lamp", "Lamp", "Pan"],
        date=["2024-01-20 10:00", "2024-02-20 18:30", "2024-03-20 10:00"],
    )
    queue = load_worklist(audit)
    assert set(queue.index[chosen.passed(queue, audit.original())]) == reviews


def test_neighbours_have_the_rating_and_are_neither_suspects_nor_copies(shop):
    activations = np.array([[1, 0], [1, 0.1], [-1, 0], [1, 0.1], [0, 1], [0, 1]], dtype=float)
    found = nearest_reviews(load_worklist(shop), pd.Index([1, 4]), activations)
    assert found["as_given"].tolist() == [[0], []]
    assert found.at[1, "as_proposed"] == [2]


def test_copies_share_a_card_within_the_list_only(make_audit):
    audit = make_audit([(5, "Junk!", -1), (4, "junk", -1), (5, "JUNK", -1), (1, "Junk", -1)])
    queue = load_worklist(audit)

    def cards(passed, **behind):
        order = in_order(queue["mismatch"], passed)
        view = QueueView(queue, order, audit.scale, standing_verdicts(audit), "A")
        return [set(card) for card in view.next_cards(9, **behind)]

    assert cards(queue.index >= 0) == [{0, 1, 2}, {3}]
    assert cards(queue.index != 2) == [{0, 1}, {3}]
    assert cards(queue.index >= 0, with_copies=[1]) == [{3}]
    record(audit, [0], "right", "B")
    assert cards(queue.index >= 0, behind=[1]) == [{2}, {3}]


def test_copies_with_an_order_number_share_a_card_but_other_near_copies_do_not(make_audit):
    start = "The parcel came on the day and the lamp in it did"
    texts = [f"{start} not work #1001", f"{start} not work #2002", f"{start} not work"]
    texts += [f"{start} work", "2024年很差", "2024年很好"]
    copies = load_worklist(make_audit([(5, text, -1) for text in texts]))["copies"].sort_index()
    assert pd.factorize(copies)[0].tolist() == [0, 0, 0, 1, 2, 3]


def test_a_review_that_nothing_could_read_gets_no_suggestion(make_audit):
    audit = make_audit([(5, "Lovely", 1), (1, "Bagus sekali", np.nan)])
    review = load_worklist(audit).loc[1]
    assert review[["suggested_rating", "proposal"]].isna().all()
    shown = scored_review(review, audit.scale, None)
    assert "Unread" in shown and "suggests" not in shown and "Chance" not in shown


def test_the_sentence_that_drives_the_reading_is_marked():
    class Reader:
        def read(self, texts):
            lean = np.array([-0.8 * ("broke" in text) for text in texts])
            return Predictions(lean, lean, lean)

    text = "It came on Monday. It broke. I use it for soup."
    (found,) = evidence.measure(Reader(), [text], seed=0).itertuples()
    assert found.effects == pytest.approx([0, -0.8, 0])
    pieces = evidence.marked_passages(text, found.passages, found.effects)
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, effect in pieces if effect] == ["It broke."]
    for effects, marked in (([-0.9], 0), ([-0.7, -0.9, -0.8], 1)):
        pieces = evidence.marked_passages(text, found.passages[: len(effects)], effects)
        assert sum(effect != 0 for _, effect in pieces) == marked


def test_a_selections_name_is_no_path(shop):
    name = save_selection(shop, [3, 1], "Two")
    assert find_selection(shop, name).reviews == [1, 3]
    assert find_selection(shop, "../audit") is None


def test_a_job_stores_what_pages_would_be_slow_to_work_out(make_audit, monkeypatch):
    audit = make_audit([(5, "Please help me", -1), (5, "please HELP me!", -1), (1, "Fine", 1)])
    unstored = load_worklist(audit)
    text_facts.store_text_facts(audit)
    monkeypatch.delattr(text_facts, "_measured")
    pd.testing.assert_frame_equal(load_worklist(audit), unstored)
    assert text_facts.text_facts(audit).to_numpy().tolist() == [[0, 3], [0, 3], [1, 1]]

from datetime import date

import numpy as np
import pytest

from starlint.core.judging.filters import ABOVE, Filters
from starlint.core.judging.worklist import worklist
from starlint.core.models.victim import Predictions
from starlint.core.ranking import evidence
from starlint.core.ranking.neighbours import find_neighbours
from starlint.core.store import results
from starlint.core.store.selections import find_selection, save_selection


@pytest.mark.parametrize(
    ("chosen", "reviews"),
    [
        (Filters(products=["Lamp"]), {0, 1}),
        (Filters(ratings=[1]), {2}),
        (Filters(direction=ABOVE), {1}),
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
    queue = worklist(audit)
    assert set(queue.index[chosen.passed(queue)]) == reviews


def test_neighbours_have_the_rating_and_are_neither_suspects_nor_copies(shop):
    activations = np.array([[1, 0], [1, 0.1], [-1, 0], [1, 0.1], [0, 1], [0, 1]], dtype=float)
    shop.results.write(results.ACTIVATIONS, {"frozen-9": activations[:1], "frozen-12": activations})
    neighbours = find_neighbours(shop, worklist(shop))
    assert neighbours.nearest(1, 5, 2) == [0]
    assert neighbours.nearest(1, 1, 2) == [2]
    assert neighbours.nearest(4, 4, 2) == []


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


def test_a_selections_name_is_no_path(shop):
    name = save_selection(shop, [3, 1], "Two")
    assert find_selection(shop, name).reviews == [1, 3]
    assert find_selection(shop, "../audit") is None

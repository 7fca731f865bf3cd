import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from starlint.core.models.windows import MOST_WINDOWS, WINDOW_BYTES, read_edges, read_whole, windows
from starlint.core.progress import no_progress

FILLER = "The box holds a base and a cable. " * 50


def by_keyword(texts, progress):
    return np.array([0.1 - 0.9 * ("awful" in text) + 0.7 * ("lovely" in text) for text in texts])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.sampled_from(["Fine. ", "word ", "x", "很好。", "좋아요 "]), st.integers(1, 700))
def test_windows_hold_the_whole_text_and_fit_a_model(piece, repeats):
    found = windows(text := piece * repeats)
    assert "".join(found) == text
    assert max(len(window.encode()) for window in found) <= WINDOW_BYTES + 3


def test_a_huge_text_costs_a_few_windows_at_either_end():
    found = windows(f"first {'and so on ' * 50_000}last")
    assert len(found) == MOST_WINDOWS and found[0][:5] == "first" and found[-1][-4:] == "last"


def test_a_verdict_outweighs_small_talk_and_the_ending_counts_twice():
    texts = [f"{FILLER}It is awful. {FILLER}", f"It was awful. {FILLER}Now it is lovely.", "awful"]
    # Three windows of 0.1, -0.8 and 0.1; and two of -0.8 and 0.8.
    expected = [(0.001 - 0.512 + 0.002) / (0.01 + 0.64 + 0.02), 0.8 / 3, -0.8]
    assert read_whole(by_keyword, texts, no_progress) == pytest.approx(expected, abs=1e-3)


def test_the_edges_are_a_long_texts_first_and_last_sentence():
    texts = [f"A lovely gym. The showers are awful. {FILLER}", "Lovely. But awful."]
    assert read_edges(by_keyword, texts, no_progress) == pytest.approx([0.45, np.nan], nan_ok=True)

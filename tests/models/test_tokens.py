import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.tokens import MAX_TOKENS, by_length, excerpt, tokenize
from starlint.core.settings import ENCODER


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(find_checkpoint(ENCODER).folder)


def test_an_excerpt_is_the_beginning_and_the_end():
    assert excerpt(range(10), 5) == (0, 1, 7, 8, 9)
    assert excerpt(range(5), 5) == (0, 1, 2, 3, 4)


@pytest.mark.parametrize("filler", [200, 50_000])
def test_a_long_review_keeps_its_first_and_last_words_and_its_markers(tokenizer, filler):
    (tokens,) = tokenize(tokenizer, [f"lovely {'and so on ' * filler} awful"])
    words = tokenizer.convert_ids_to_tokens(tokens)
    assert len(words) == MAX_TOKENS
    assert words[:2] == ["[CLS]", "lovely"]
    assert words[-2:] == ["awful", "[SEP]"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(1, 40)))
def test_batches_hold_every_text_once_in_order_of_length_and_within_the_budget(lengths):
    batches = list(by_length([(0,) * length for length in lengths], budget=64))
    order = [position for batch in batches for position in batch]
    assert sorted(order) == list(range(len(lengths)))
    assert [lengths[position] for position in order] == sorted(lengths)
    assert all(len(batch) * lengths[batch[-1]] <= 64 for batch in batches)

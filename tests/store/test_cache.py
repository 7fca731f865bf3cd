import numpy as np
import pandas as pd
import pytest

from starlint.core.progress import unwatched
from starlint.core.store.cache import Cache, digest


def test_a_digest_tells_apart_values_order_shape_and_type():
    inputs = [["ab", "c"], ["a", "bc"], np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), None]
    inputs += [pd.Series(["a", "b"]), pd.Series(["b", "a"]), {"a": np.ones(1)}, {"b": np.ones(1)}]
    assert len(set(map(digest, inputs))) == len(inputs)


def test_a_result_is_computed_once_for_its_stage_and_inputs(tmp_path):
    calls = []

    def compute():
        calls.append(1)
        return {"n": np.array(len(calls))}

    asked = [("s-1", "a"), ("s-1", "a"), ("s-1", "b"), ("s-2", "a"), ("s-1", "a")]
    found = [Cache(tmp_path).arrays(stage, inputs, compute)["n"] for stage, inputs in asked]
    assert found == [1, 1, 2, 3, 1]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + b"\xff" * 8 + b[908:]]
)
def test_a_damaged_entry_is_computed_again(tmp_path, damage):
    cache, numbers = Cache(tmp_path), np.random.default_rng(0).random(1000)
    for _ in range(2):
        assert (cache.arrays("a-1", 0, lambda: {"x": numbers})["x"] == numbers).all()
        assert (cache.table("t-1", 0, lambda: pd.DataFrame({"x": numbers}))["x"] == numbers).all()
        for entry in tmp_path.glob("*/*"):
            entry.write_bytes(damage(entry.read_bytes()))


def test_texts_are_read_once_each_and_a_stopped_run_keeps_its_finished_pieces(tmp_path):
    read, texts = [], pd.Series(["a", "bb", "a", "ccc", "dddd", "bb"])

    def lengths(piece, progress):
        read.append(piece)
        if len(read) == 2:
            raise KeyboardInterrupt
        return {"length": np.array([len(text) for text in piece])}

    with pytest.raises(KeyboardInterrupt):
        Cache(tmp_path).by_text("s-1", None, texts, lengths, 2, unwatched)
    found = Cache(tmp_path).by_text("s-1", None, texts, lengths, 2, unwatched)
    assert found["length"].tolist() == [1, 2, 1, 3, 4, 2]
    assert read == [["a", "bb"], ["ccc", "dddd"], ["ccc", "dddd"]]


def test_a_text_that_another_export_had_is_not_read_again(tmp_path):
    read = []

    def lengths(piece, progress):
        read.extend(piece)
        return {"length": np.array([len(text) for text in piece])}

    Cache(tmp_path).by_text("s-1", "model", pd.Series(["a", "bb", "ccc"]), lengths, 2, unwatched)
    later = pd.Series(["dddd", "ccc", "a"])
    found = Cache(tmp_path).by_text("s-1", "model", later, lengths, 3, unwatched)
    assert (found["length"].tolist(), read) == ([4, 3, 1], ["a", "bb", "ccc", "dddd"])
    Cache(tmp_path).by_text("s-1", "other model", later, lengths, 3, unwatched)
    assert read[4:] == later.tolist()

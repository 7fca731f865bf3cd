from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pytest

from starlint.core.progress import no_progress
from starlint.core.store import keys
from starlint.core.store.cache import Cache
from starlint.core.store.keys import digest

NUMBERS = np.random.default_rng(0).random(1000)


@dataclass(frozen=True)
class Model:
    revision: str
    folder: str = field(default="", compare=False)


def counted(argument, calls):
    calls.append(argument)
    return {"n": np.array(len(calls))}


def counted_too(argument, calls):
    return counted(argument, calls)


def test_a_digest_tells_apart_values_order_shape_and_type():
    inputs = [["ab", "c"], ["a", "bc"], np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), None]
    inputs += [pd.Series(["a", "b"]), pd.Series(["b", "a"]), {"a": np.ones(1)}, {"b": np.ones(1)}]
    inputs += [pd.DataFrame({"a": [1]}, [label]) for label in (0, 1)] + [Model("a"), Model("b")]
    assert len(set(map(digest, inputs))) == len(inputs)
    assert digest(Model("a", "here")) == digest(Model("a", "there"))


def test_a_result_is_computed_once_for_its_function_and_arguments(tmp_path):
    asked = [(counted, "a"), (counted, "a"), (counted, "b"), (counted_too, "a"), (counted, "a")]
    calls = []
    assert [Cache(tmp_path).arrays(*call, calls=calls)["n"] for call in asked] == [1, 1, 2, 3, 1]


def test_a_closure_is_refused_as_its_inputs_are_hidden(tmp_path):
    with pytest.raises(TypeError, match="can't be cached"):
        Cache(tmp_path).arrays(lambda: {})


def test_a_key_changes_with_the_code_that_a_stage_imports_however_late(tmp_path, monkeypatch):
    def stage_digest(**sources):
        for name, source in sources.items():
            (tmp_path / "made" / f"{name}.py").write_text(source)
        keys._read_module.cache_clear()
        return keys.code_digest.__wrapped__("starlint.made.stage")

    (tmp_path / "made").mkdir()
    monkeypatch.setattr(keys, "_ROOT", tmp_path)
    stage, search = "def run():\n    from . import search", "from starlint.made.limits import MOST"
    first = stage_digest(stage=stage, search=search, limits="MOST = 1", unused="")
    assert stage_digest(unused="MOST = 3") == first != stage_digest(limits="MOST = 2")


def as_arrays():
    return {"x": NUMBERS}


def as_table():
    return pd.DataFrame({"x": NUMBERS})


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + b"\xff" * 8 + b[908:]]
)
def test_a_damaged_entry_is_computed_again(tmp_path, damage):
    cache = Cache(tmp_path)
    for _ in range(2):
        assert (cache.arrays(as_arrays)["x"] == NUMBERS).all()
        assert (cache.table(as_table)["x"] == NUMBERS).all()
        for entry in tmp_path.glob("*/*"):
            entry.write_bytes(damage(entry.read_bytes()))


def lengths(cache, texts, read, model="model", stop_at=None):
    def compute(chunk, progress):
        read.append(chunk)
        if len(read) == stop_at:
            raise KeyboardInterrupt
        return {"length": np.array([len(text) for text in chunk])}

    arrays = cache.by_text(partial(counted, model), compute, pd.Series(texts), 2, no_progress)
    return arrays["length"].tolist()


def test_texts_are_read_once_each_and_a_stopped_run_keeps_its_finished_chunks(tmp_path):
    read, texts = [], ["a", "bb", "a", "ccc", "dddd", "bb"]
    with pytest.raises(KeyboardInterrupt):
        lengths(Cache(tmp_path), texts, read, stop_at=2)
    assert lengths(Cache(tmp_path), texts, read) == [1, 2, 1, 3, 4, 2]
    assert read == [["a", "bb"], ["ccc", "dddd"], ["ccc", "dddd"]]


@pytest.mark.parametrize(
    ("follows", "model", "expected"),
    [(True, "model", ["dddd"]), (True, "other", ["dddd", "a"]), (False, "model", ["dddd", "a"])],
)
def test_only_an_audit_that_follows_another_takes_its_lines(tmp_path, follows, model, expected):
    lengths(Cache(tmp_path / "cache", tmp_path), ["a", "bb", "ccc"], [])
    later, read = Cache(tmp_path / "cache", earlier=tmp_path if follows else None), []
    assert lengths(later, ["dddd", "a"], read, model) == [4, 1]
    assert read == [expected]

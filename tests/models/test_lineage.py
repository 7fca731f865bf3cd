import numpy as np
import pandas as pd
import pytest

from starlint.core import audit as api
from starlint.core.models.lineage import HALVES, TUNING, find_lineage
from starlint.core.store.cache import Cache
from starlint.core.store.folder import AuditFolder

TEXTS, LEANS = pd.Series([f"review {n}" for n in range(440)]), np.resize([1.0, -1, 1, 0.5], 440)


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path)


@pytest.fixture
def first(cache):
    lineage = find_lineage(cache, "recipe", TEXTS[:400], LEANS[:400], 0)
    for half in HALVES:
        cache.arrays(TUNING, (lineage.origin, half), dict)
    return lineage


def test_old_reviews_and_their_copies_keep_their_folds(cache, first):
    texts = pd.concat([TEXTS[20:420], TEXTS[:1].str.upper()])[::-1]
    later = find_lineage(cache, "recipe", texts, np.append(LEANS[20:420], -1)[::-1], 0)
    assert (later.inherited, later.origin) == (True, first.origin)
    folds = later.folds[::-1]
    assert (folds[:380] == first.folds[20:]).all() and folds[-1] == first.folds[0]


@pytest.mark.parametrize(
    ("recipe", "rows", "mirrored"),
    [("other", slice(420), 0), ("recipe", slice(200), 0), ("recipe", slice(420), 8)],
    ids=["other settings", "a part", "changed ratings"],
)
def test_other_exports_get_models_of_their_own(cache, first, recipe, rows, mirrored):
    leans = np.where(np.arange(440) < mirrored, -LEANS, LEANS)
    later = find_lineage(cache, recipe, TEXTS[rows], leans[rows], 0)
    assert not later.inherited and later.origin != first.origin


def test_models_that_were_never_tuned_are_not_inherited(cache):
    find_lineage(cache, "recipe", TEXTS[:400], LEANS[:400], 0)
    assert not find_lineage(cache, "recipe", TEXTS[:420], LEANS[:420], 0).inherited


@pytest.mark.slow
def test_next_months_export_keeps_the_models_and_finds_its_new_mismatch(real_audit, short_export):
    table = pd.read_csv(short_export, keep_default_na=False)[["rating", "title", "text"]]
    new = pd.DataFrame({"rating": [5], "title": "", "text": ["Dreadful. It fell apart, avoid."]})
    later = api.audit(pd.concat([new, table], ignore_index=True))
    assert any("tuned models were kept" in note for note in later.summary["notes"])
    assert later.queue.set_index("row").at[1, "suspect"]
    before, now = (a.table("predictions") for a in (real_audit, AuditFolder(later.folder)))
    assert (before[["held_out", "lean"]].values == now[["held_out", "lean"]].values[1:]).all()
    before, now = (
        a.table("attack-typos").query("typos == 5")["attacked_text"].tolist()
        for a in (real_audit, AuditFolder(later.folder))
    )
    assert [text for text in now if text in before] == before

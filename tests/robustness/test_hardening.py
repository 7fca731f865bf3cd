import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.analysis.robustness import compare_hardened
from starlint.core.jobs import runner
from starlint.core.jobs.audited import audited_model
from starlint.core.jobs.hardening import hardened_model
from starlint.core.robustness.hardening import Hardener, typo_copies
from starlint.core.store import results


def outcomes(before, after, reviews=100):
    """One try on each review. It flips the first `before` of them, and later the first `after`."""
    lines = pd.DataFrame({"review": range(reviews), "words": np.arange(reviews) % 20 + 1})
    return pd.concat(
        lines.assign(hardened=hardened, succeeded=lines["review"] < flips)
        for hardened, flips in ((False, before), (True, after))
    )


@pytest.mark.parametrize(
    ("before", "after", "start"),
    [
        (40, 10, "Hardening cut the success of typos by 75%: 40.0% of tries before, and 10.0%"),
        (2, 1, "Hardening made no clear difference"),
        (0, 0, "Hardening made no clear difference"),
        (10, 40, "Hardening made the model easier to fool"),
    ],
)
def test_only_a_clear_change_is_called_one(before, after, start):
    untouched = pd.DataFrame({"before": [True] * 4, "after": [True, True, True, False]})
    found = compare_hardened(outcomes(before, after), untouched)
    assert found.headline.startswith(start)
    assert (found.accuracy_before, found.accuracy_after) == (1, 0.75)


def test_copies_favour_short_reviews_and_differ_by_round():
    texts = ["Lovely little kettle", "The lid came off after a week of very careful use"]
    reviews = pd.DataFrame({"model_text": texts * 50, "tokens": [5, 15] * 50})
    first, second = (typo_copies(reviews, 0, number) for number in (0, 1))
    originals = reviews.loc[first.index, "model_text"]
    assert first["model_text"].map(sorted).tolist() == originals.map(sorted).tolist()
    assert 0.4 < (first["model_text"] != originals).mean() < 0.9
    assert (first["tokens"] == 5).mean() == pytest.approx(0.9, abs=0.05)
    assert first["model_text"].tolist() != second["model_text"].tolist()


def typo_error(audit, load):
    """How far new typos move a model from the audited model's leans."""
    table = audit.results.read(results.PREDICTIONS).join(audit.reviews()["model_text"])
    copies = typo_copies(table[~table["held_out"]].assign(tokens=10), 1, 99)
    with runner.runtime_for(audit) as runtime:
        leans = load(runtime, audit).victim.read(copies["model_text"].tolist()).lean
    return np.mean((leans - copies["lean"]) ** 2)


def test_a_hardened_copy_meets_the_same_typos_on_held_out_reviews(
    audit, draw, monkeypatch, tmp_path
):
    drawn = []
    monkeypatch.setattr(
        "starlint.core.jobs.hardening.Hardener",
        lambda *given: drawn.extend(given[1].index) or Hardener(*given),
    )
    weights = audit.results.read(results.WEIGHTS.of(0))
    assert not draw("model", audit).button[0].disabled
    opened = starlint.open_audit(audit.path)
    card = opened.export_model(tmp_path, hardened=True) / "README.md"
    assert "copies with typos" in card.read_text()
    found = opened.harden()

    held_out = audit.results.read(results.PREDICTIONS)["held_out"]
    tries = audit.results.read(results.HARDENED_ATTACKS)
    assert drawn and not held_out[drawn].any() and held_out[tries["review"]].all()
    before, after = (sorted(own["attacked_text"]) for _, own in tries.groupby("hardened"))
    assert before == after
    assert typo_error(audit, hardened_model) < 0.9 * typo_error(audit, audited_model)
    assert found.accuracy_after > found.accuracy_before - 0.05
    np.testing.assert_equal(audit.results.read(results.WEIGHTS.of(0)), weights)
    assert f"**{found.headline}**" in [each.value for each in draw("model", audit).markdown]

    retuned = audit.results.read(results.PREDICTIONS).assign(high=0.9)
    audit.results.write(results.PREDICTIONS, retuned)
    assert opened.model_view().hardening is None

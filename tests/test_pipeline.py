import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from starlint.core import audit as api
from starlint.core import jobs
from starlint.core.errors import StarlintError
from starlint.core.models import precision
from starlint.core.models import run as stage_run
from starlint.core.models import stage as tuning
from starlint.core.models.audited import audited_model
from starlint.core.models.checkpoint import ModelUnavailable, find_checkpoint
from starlint.core.models.run import Run
from starlint.core.plan import plan_queue
from starlint.core.settings import STAR_MODEL, STAR_MODEL_STAND_IN
from starlint.core.store.folder import AuditFolder
from starlint.core.store.tracker import Tracker

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def reviews(short_export):
    key = pd.read_csv(ROOT / "sample_data" / "key.csv")
    table = pd.read_csv(short_export, keep_default_na=False)
    return table.assign(is_mismatch=table["review_id"].isin(key["review_id"]))


def test_every_review_is_scored_and_the_mismatches_lead(finished_audit, reviews):
    queue = pd.read_csv(finished_audit.path / "queue.csv")
    assert sorted(queue["row"]) == queue["rank"].tolist() == list(range(1, len(reviews) + 1))
    assert queue["mismatch"].is_monotonic_decreasing
    assert np.isfinite(queue[["mismatch", "suggested_rating", "dsa", "rde"]]).all(axis=None)
    found = reviews["is_mismatch"].to_numpy()[queue["row"] - 1]
    # The sample's sarcastic reviews share the top with them.
    assert found[:10].sum() == found.sum() == 3


def test_the_summary_has_what_outside_scripts_rely_on(finished_audit, reviews):
    summary = api.open_audit(finished_audit.path).summary
    assert summary["rows"] == summary["usable_rows"] == len(reviews)
    assert summary["suspects"] == finished_audit.queue()["suspect"].sum()
    assert (summary["skipped"], summary["settings"]["effort"]) == ({}, "standard")
    assert {"words", "fine_tuning", "surprise", "attacks", "map"} <= set(summary["seconds"])
    assert summary["held_out"]["accuracy"] > summary["held_out"]["majority_rate"]


def test_tuning_lowers_the_training_loss(finished_audit):
    first, *_, last = finished_audit.table("curves")["training_loss"]
    assert last < 0.8 * first


@pytest.mark.slow
def test_a_tuned_model_knows_nothing_of_the_ratings_that_it_judges(audit, monkeypatch):
    run = Run(audit, Tracker(lambda *report: None))
    judged = run.folds % 2 == 0
    # Rounding to bf16 can move the weights as far as a leak would.
    monkeypatch.setattr(precision, "has_bf16", lambda device: False)
    monkeypatch.setattr(tuning, "_CURVE_REVIEWS", 8)
    monkeypatch.setattr("starlint.core.models.tuning.MAX_EPOCHS", 1)
    before = tuning._tune(run, 0, lambda share: None)
    run.leans = np.where(judged, -run.leans, run.leans)
    weights = tuning._tune(run, 0, lambda share: None)
    assert (weights.pop("curves") != before.pop("curves")).all()
    for name in before:
        np.testing.assert_allclose(weights[name], before[name], atol=1e-4)
    assert (audit.table("predictions")["held_out"] == judged).all()


def test_the_same_audit_in_another_process_gives_the_same_queue_and_loads_no_model(
    finished_audit, short_export, tmp_path
):
    code = (
        "import sys; from starlint.core.cli import main; "
        "assert main() == 0; assert not {'torch', 'umap'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", code, "audit", short_export, "--out", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    assert (tmp_path / "queue.csv").read_bytes() == (finished_audit.path / "queue.csv").read_bytes()


def test_a_quick_audit_of_a_frame_ranks_without_tuning(reviews):
    audit = api.audit(reviews[["rating", "title", "text"]], effort="quick")
    assert reviews["is_mismatch"][audit.queue["row"][0] - 1]
    assert audit.queue[["dsa", "rde"]].isna().all(axis=None)
    assert set(audit.summary["seconds"]) == {"words", "second_opinion"}
    assert audit.attacks.empty


def test_a_file_that_runs_backwards_is_said_to_once_and_not_flagged_row_by_row(reviews):
    frame = reviews[["rating", "title", "text"]]
    plain = api.audit(frame, effort="quick")
    mirrored = api.audit(frame.assign(rating=6 - frame["rating"]), effort="quick")
    assert sum("backwards" in note for note in mirrored.summary["notes"]) == 1
    assert not plain.summary["backwards"]
    assert abs(mirrored.summary["suspects"] - plain.summary["suspects"]) <= 2


def test_sst2_stands_in_for_a_star_model_that_cannot_be_had(monkeypatch):
    def find(name):
        if name == STAR_MODEL:
            raise ModelUnavailable(name)
        return find_checkpoint(name)

    monkeypatch.setattr(stage_run, "find_checkpoint", find)
    audit = api.audit(pd.DataFrame({"rating": [5, 5], "text": ["Lovely.", "Awful junk."]}))
    assert audit.queue["suspect"].tolist() == [True, False]
    assert list(audit.summary["models"]) == [STAR_MODEL_STAND_IN]
    assert any("in its place" in note for note in audit.summary["notes"])


def test_a_layer_that_the_model_lacks_is_refused(short_export):
    with pytest.raises(StarlintError, match="has 12 layers"):
        api.audit(short_export, layer=13)


def test_texts_that_share_no_word_are_still_ranked():
    texts = [chr(0x4E00 + number) * 2 for number in range(120)]
    audit = api.audit(pd.DataFrame({"text": texts, "rating": [1, 5] * 60}), effort="quick")
    assert np.isfinite(audit.queue["mismatch"]).sum() == 120


@pytest.mark.slow
def test_the_users_own_classifier_is_audited_as_it_is(short_export):
    folder = find_checkpoint(STAR_MODEL_STAND_IN).folder
    result = api.audit(short_export, model=folder, as_is=True, layer=5)
    assert "fine_tuning" not in result.summary["seconds"]
    assert result.summary["held_out"]["balanced_accuracy"] > 0.75
    assert result.queue["rde"].notna().all()
    assert result.attacks["attacked"].sum() > 100

    audit = AuditFolder(result.folder)
    run = Run(audit, Tracker(lambda *report: None))
    assert "fine_tuning" not in plan_queue(run.workload, run.settings)
    again = audited_model(run).read(run.texts[:5].tolist())
    np.testing.assert_allclose(again.high, audit.table("predictions")["high"][:5], atol=1e-4)
    np.testing.assert_allclose(
        again.activations, audit.arrays("activations")["tuned"][:5], atol=0.02
    )


@pytest.mark.slow
def test_the_label_noise_experiment_plants_flags_and_trains_again(audit, monkeypatch):
    monkeypatch.setattr("starlint.core.ranking.label_noise._TRAINING_TOKENS", 300)
    jobs.run(audit, "label_noise")
    trials = audit.table("label_noise").set_index(["share", "cleaned"])
    planted, cleaned = (trials.xs(cleaned, level="cleaned") for cleaned in (False, True))
    assert planted.index.tolist() == [0, 0.05, 0.1, 0.2]
    assert planted["planted"].tolist() == (planted.index * planted["trained_on"]).round().tolist()
    assert (cleaned["trained_on"] == planted["trained_on"] - planted["flagged"]).all()
    assert planted.loc[0, "detection_auc"] > 0.8

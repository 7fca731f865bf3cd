import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.jobs import runner
from starlint.core.jobs.audited import audited_model, stored_tuning
from starlint.core.jobs.pipeline import QUEUE, run_audit
from starlint.core.reviews.copies import copy_hashes
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def reviews(short_export):
    key = pd.read_csv(ROOT / "sample_data" / "key.csv")
    table = pd.read_csv(short_export, keep_default_na=False)
    return table.assign(is_mismatch=table["review_id"].isin(key["review_id"]))


@pytest.mark.slow
def test_every_review_is_scored_and_the_mismatches_lead(real_audit, reviews):
    queue = pd.read_csv(real_audit.path / "queue.csv")
    assert sorted(queue["row"]) == queue["rank"].tolist() == list(range(1, len(reviews) + 1))
    assert queue["mismatch"].is_monotonic_decreasing
    assert np.isfinite(queue[["mismatch", "suggested_rating", "dsa", "rde"]]).all(axis=None)
    found = reviews["is_mismatch"].to_numpy()[queue["row"] - 1]
    # The sample's sarcastic reviews share the top with them.
    assert found[:10].sum() == found.sum() == 3


def test_the_summary_has_what_outside_scripts_rely_on(finished_audit, reviews):
    summary = starlint.open_audit(finished_audit.path).summary
    assert summary["rows"] == summary["usable_rows"] == len(reviews)
    assert summary["suspects"] == finished_audit.queue()["suspect"].sum()
    assert (summary["skipped"], summary["settings"]["effort"]) == ({}, "standard")
    assert {"words", "fine_tuning", "surprise", "attacks"} <= set(summary["seconds"])


@pytest.mark.slow
def test_tuning_lowers_the_held_out_loss_and_beats_guessing(real_audit):
    held_out = real_audit.summary()["held_out"]
    assert held_out["accuracy"] > held_out["majority_rate"]
    # The head starts from a ridge fit to the training texts, so their loss has no room to fall.
    first, *_, last = real_audit.results.read(results.CURVES)["held_out_loss"]
    assert last < 0.95 * first


def test_the_model_is_exported_for_transformers_and_replaces_only_its_own(finished_audit, tmp_path):
    from transformers import pipeline

    (tmp_path / "README.md").write_text("Mine")
    out = tmp_path / "model"
    assert main(["export-model", str(finished_audit.path), "--out", str(tmp_path)]) == 2
    assert main(["export-model", str(finished_audit.path), "--out", str(out)]) == 0
    predictions = finished_audit.results.read(results.PREDICTIONS).query("held_out")
    texts = finished_audit.reviews().loc[predictions.index, "model_text"].tolist()
    labels = pd.DataFrame(pipeline("text-classification", str(out))(texts))["label"]
    assert ((labels == "positive").to_numpy() == (predictions["high"] > 0.5)).mean() > 0.9
    assert set(labels) == {"positive", "negative"}
    assert str(tmp_path.parent) not in (out / "README.md").read_text()
    assert (tmp_path / "README.md").read_text() == "Mine"


@pytest.mark.slow
def test_the_queue_does_not_depend_on_what_the_cache_holds(
    finished_audit, short_export, tiny_options, tmp_path, monkeypatch
):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))
    starlint.audit(pd.read_csv(short_export, keep_default_na=False)[5:], **tiny_options)
    again = starlint.audit(short_export, **tiny_options)
    pd.testing.assert_frame_equal(
        again.queue, starlint.open_audit(finished_audit.path).queue, check_exact=True
    )


@pytest.mark.slow
def test_an_audit_that_follows_another_starts_from_its_model(
    finished_audit, short_export, tiny_options
):
    table = pd.read_csv(short_export, keep_default_na=False)[["rating", "title", "text"]]
    new = pd.DataFrame({"rating": [5], "title": "", "text": ["Dreadful. It fell apart, avoid."]})
    frame = pd.concat([new, table], ignore_index=True)
    later = AuditFolder(starlint.audit(frame, after=finished_audit.path, **tiny_options).folder)
    assert "fine_tuning" not in later.summary()["seconds"]
    before, now = (each.results.read(results.PREDICTIONS) for each in (finished_audit, later))
    assert (before[["held_out", "lean"]].values == now[["held_out", "lean"]].values[1:]).all()

    # Verdicts are worth tuning on for, and what the model has seen is never held out again.
    starlint.open_audit(later.path).judge(list(range(2, 14)), "right")
    third = AuditFolder(starlint.audit(frame, after=later.path, **tiny_options).folder)
    tuning, hashes = stored_tuning(third), copy_hashes(third.reviews()["model_text"])
    held_out = third.results.read(results.PREDICTIONS)["held_out"]
    assert "fine_tuning" in third.summary()["seconds"] and len(tuning.verdicts) >= 10
    assert held_out.mean() > 0.15 and not np.isin(hashes[held_out], tuning.trained_on).any()
    assert (tuning.weights["head.centre"] == stored_tuning(later).weights["head.centre"]).all()
    assert tuning.curves["training_loss"][0] != stored_tuning(later).curves["training_loss"][0]


def test_an_audit_that_is_run_again_keeps_its_model_and_queue_despite_new_verdicts(audit):
    before = audit.results.read(results.SCORES)
    starlint.open_audit(audit.path).judge(list(range(2, 14)), "right")
    with runner.runtime_for(audit) as runtime:
        run_audit(runtime, audit, QUEUE)
    pd.testing.assert_frame_equal(audit.results.read(results.SCORES), before, check_exact=True)


def test_stored_weights_are_not_joined_to_another_revision(audit):
    summary = audit.summary()
    audit.results.write(results.SUMMARY, summary | {"models": {audit.settings.model: "another"}})
    with pytest.raises(StarlintError, match="made with revision another"):
        starlint.open_audit(audit.path).attack("typos")


@pytest.mark.slow
def test_the_same_audit_in_another_process_gives_the_same_queue_and_loads_no_model(
    finished_audit, short_export, tiny_flags, tmp_path
):
    code = (
        "import sys; from starlint.core.cli import main; "
        "assert main() == 0; assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", code, "audit", short_export, "--out", tmp_path, *tiny_flags]
    subprocess.run(command, cwd=ROOT, check=True)
    assert (tmp_path / "queue.csv").read_bytes() == (finished_audit.path / "queue.csv").read_bytes()


def test_a_quick_audit_of_a_frame_ranks_without_tuning(reviews, tiny_options):
    audit = starlint.audit(reviews[["rating", "title", "text"]], effort="quick", **tiny_options)
    assert reviews["is_mismatch"][audit.queue["row"][:10] - 1].any()
    assert audit.queue[["dsa", "rde"]].isna().all(axis=None)
    assert set(audit.summary["seconds"]) == {
        *("words", "activations", "second_opinion", "findings", "neighbours", "themes", "replies")
    }
    assert audit.attacks.empty


def test_a_file_that_runs_backwards_is_said_to_once_and_not_flagged_row_by_row(
    reviews, tiny_options
):
    frame = reviews[["rating", "title", "text"]]
    plain = starlint.audit(frame, effort="quick", **tiny_options)
    mirrored = starlint.audit(
        frame.assign(rating=6 - frame["rating"]), effort="quick", **tiny_options
    )
    assert sum("backwards" in note for note in mirrored.summary["notes"]) == 1
    assert not plain.summary["backwards"]
    assert abs(mirrored.summary["suspects"] - plain.summary["suspects"]) <= 2


@pytest.mark.slow
def test_a_layer_that_the_model_lacks_is_refused(short_export, tiny_options):
    with pytest.raises(StarlintError, match="has 4 layers"):
        starlint.audit(short_export, layer=5, **tiny_options)


def test_texts_that_share_no_word_are_still_ranked(tiny_options):
    texts = [chr(0x4E00 + number) * 2 for number in range(120)]
    audit = starlint.audit(
        pd.DataFrame({"text": texts, "rating": [1, 5] * 60}), effort="quick", **tiny_options
    )
    assert np.isfinite(audit.queue["mismatch"]).sum() == 120


@pytest.mark.slow
def test_the_users_own_classifier_is_audited_as_it_is(short_export, tiny_options, tiny_models):
    options = tiny_options | {"model": tiny_models.classifier, "as_is": True}
    result = starlint.audit(short_export, **options)
    assert "fine_tuning" not in result.summary["seconds"]
    assert result.summary["held_out"]["balanced_accuracy"] > 0.75
    assert result.queue["rde"].notna().all()
    assert result.attacks["attacked"].sum() > 100

    with runner.runtime_for(audit := AuditFolder(result.folder)) as own:
        again = audited_model(own, audit).victim.read(audit.reviews()["model_text"][:5].tolist())
    stored = audit.results.read(results.PREDICTIONS)["high"][:5]
    np.testing.assert_allclose(again.high, stored, atol=1e-4)
    stored = audit.results.array(results.ACTIVATIONS, "tuned")[:5]
    np.testing.assert_allclose(again.activations, stored, atol=0.02)

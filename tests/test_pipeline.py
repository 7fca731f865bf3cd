import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from starlint.core import audit as api
from starlint.core import jobs
from starlint.core.errors import StarlintError
from starlint.core.models.audited import audited_model, stored_tuning
from starlint.core.reviews.copies import copy_hashes
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder

ROOT = Path(__file__).parent.parent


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
    summary = api.open_audit(finished_audit.path).summary
    assert summary["rows"] == summary["usable_rows"] == len(reviews)
    assert summary["suspects"] == finished_audit.queue()["suspect"].sum()
    assert (summary["skipped"], summary["settings"]["effort"]) == ({}, "standard")
    assert {"words", "fine_tuning", "surprise", "attacks"} <= set(summary["seconds"])


@pytest.mark.slow
def test_tuning_lowers_the_training_loss_and_beats_guessing(real_audit):
    held_out = real_audit.summary()["held_out"]
    assert held_out["accuracy"] > held_out["majority_rate"]
    first, *_, last = real_audit.results.read(results.CURVES)["training_loss"]
    assert last < 0.8 * first


@pytest.mark.slow
def test_a_tuned_model_knows_nothing_of_the_ratings_that_it_judges(
    finished_audit, short_export, tiny_options, monkeypatch
):
    judged = finished_audit.results.read(results.PREDICTIONS)["held_out"]
    monkeypatch.setattr(
        "starlint.core.ranking.stage.assign_folds", lambda *_: (~judged).to_numpy(int)
    )
    table = pd.read_csv(short_export, keep_default_na=False)
    mirrored = table.assign(rating=table["rating"].mask(judged, 6 - table["rating"]))
    before = stored_tuning(finished_audit).weights
    after = stored_tuning(AuditFolder(api.audit(mirrored, **tiny_options).folder)).weights
    assert all((before[0][name] == after[0][name]).all() for name in before[0])
    assert not all((before[1][name] == after[1][name]).all() for name in before[1])


@pytest.mark.slow
def test_the_queue_does_not_depend_on_what_the_cache_holds(
    finished_audit, short_export, tiny_options, tmp_path, monkeypatch
):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))
    api.audit(pd.read_csv(short_export, keep_default_na=False)[5:], **tiny_options)
    again = api.audit(short_export, **tiny_options)
    pd.testing.assert_frame_equal(
        again.queue, api.open_audit(finished_audit.path).queue, check_exact=True
    )


@pytest.mark.slow
def test_an_audit_that_follows_another_keeps_its_models(finished_audit, short_export, tiny_options):
    table = pd.read_csv(short_export, keep_default_na=False)[["rating", "title", "text"]]
    new = pd.DataFrame({"rating": [5], "title": "", "text": ["Dreadful. It fell apart, avoid."]})
    frame = pd.concat([new, table], ignore_index=True)
    later = AuditFolder(api.audit(frame, after=finished_audit.path, **tiny_options).folder)
    assert "fine_tuning" not in later.summary()["seconds"]
    before, now = (each.results.read(results.PREDICTIONS) for each in (finished_audit, later))
    assert (before[["held_out", "lean"]].values == now[["held_out", "lean"]].values[1:]).all()

    # The third export has only rows that the second lacks, and one of them was in the first.
    third = pd.concat([table[:1], table.assign(text="Also: " + table["text"].str[::-1])[1:]])
    third = AuditFolder(api.audit(third, after=later.path, **tiny_options).folder)
    tuning, hashes = stored_tuning(third), copy_hashes(third.reviews()["model_text"])
    held_out = third.results.read(results.PREDICTIONS)["held_out"]
    assert "fine_tuning" not in third.summary()["seconds"]
    assert not np.isin(hashes[held_out], tuning.trained_on[0]).any()
    assert not np.isin(hashes[~held_out], tuning.trained_on[1]).any()


def test_stored_weights_are_not_joined_to_another_revision(audit):
    summary = audit.summary()
    audit.results.write(results.SUMMARY, summary | {"models": {audit.settings.model: "another"}})
    with pytest.raises(StarlintError, match="made with revision another"):
        api.open_audit(audit.path).attack("typos")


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
    audit = api.audit(reviews[["rating", "title", "text"]], effort="quick", **tiny_options)
    assert reviews["is_mismatch"][audit.queue["row"][:10] - 1].any()
    assert audit.queue[["dsa", "rde"]].isna().all(axis=None)
    assert set(audit.summary["seconds"]) == {"words", "activations", "second_opinion", "findings"}
    assert audit.attacks.empty


def test_a_file_that_runs_backwards_is_said_to_once_and_not_flagged_row_by_row(
    reviews, tiny_options
):
    frame = reviews[["rating", "title", "text"]]
    plain = api.audit(frame, effort="quick", **tiny_options)
    mirrored = api.audit(frame.assign(rating=6 - frame["rating"]), effort="quick", **tiny_options)
    assert sum("backwards" in note for note in mirrored.summary["notes"]) == 1
    assert not plain.summary["backwards"]
    assert abs(mirrored.summary["suspects"] - plain.summary["suspects"]) <= 2


@pytest.mark.slow
def test_a_layer_that_the_model_lacks_is_refused(short_export, tiny_options):
    with pytest.raises(StarlintError, match="has 4 layers"):
        api.audit(short_export, layer=5, **tiny_options)


def test_texts_that_share_no_word_are_still_ranked(tiny_options):
    texts = [chr(0x4E00 + number) * 2 for number in range(120)]
    audit = api.audit(
        pd.DataFrame({"text": texts, "rating": [1, 5] * 60}), effort="quick", **tiny_options
    )
    assert np.isfinite(audit.queue["mismatch"]).sum() == 120


@pytest.mark.slow
def test_the_users_own_classifier_is_audited_as_it_is(short_export, tiny_options, tiny_models):
    options = tiny_options | {"model": tiny_models.classifier, "as_is": True}
    result = api.audit(short_export, **options)
    assert "fine_tuning" not in result.summary["seconds"]
    assert result.summary["held_out"]["balanced_accuracy"] > 0.75
    assert result.queue["rde"].notna().all()
    assert result.attacks["attacked"].sum() > 100

    with jobs.runtime_for(audit := AuditFolder(result.folder)) as own:
        again = audited_model(own, audit).victim.read(audit.reviews()["model_text"][:5].tolist())
    stored = audit.results.read(results.PREDICTIONS)["high"][:5]
    np.testing.assert_allclose(again.high, stored, atol=1e-4)
    stored = audit.results.array(results.ACTIVATIONS, "tuned")[:5]
    np.testing.assert_allclose(again.activations, stored, atol=0.02)

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core import jobs, pipeline
from starlint.core.models import sampling
from starlint.core.models.sampling import learning_rows
from starlint.core.ranking.cascade import first_rows
from starlint.core.report.robustness import read_moves
from starlint.core.reviews.scale import stated_scale
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import EFFORTS, Settings
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder


def reviews_of(ratings, texts=None):
    texts = texts or [f"text {number:04}" for number in range(len(ratings))]
    table = pd.DataFrame({"model_text": texts, "rating": ratings})
    return Reviews(table, stated_scale(1, 5, np.array(ratings)))


def test_the_transformer_first_reads_what_the_words_do_not_clear():
    reviews, learning = reviews_of([5] * 18 + [1, 3]), np.array([10])
    words = np.r_[np.linspace(0.3, 1, 18), -0.9, 1]
    assert first_rows(reviews, words, learning).tolist() == [0, 1, 2, 10]
    words[[5, 6, 7, 18]] = np.nan, 0.1, -1, 0.5
    assert first_rows(reviews, words, learning).tolist() == [5, 6, 7, 10, 18]


def test_models_learn_first_from_both_sides_alike_and_last_from_copies():
    texts = [f"text {number:04}" for number in range(1999)] + ["text 0000"]
    reviews = reviews_of([5] * 1800 + [1] * 200, texts)
    order = learning_rows(reviews, np.arange(2000), Settings())
    assert 35 < (order[:100] >= 1800).sum() < 60
    assert order[-1] == 1999


@pytest.mark.slow
def test_a_file_too_large_to_encode_whole_gets_its_queue_first_and_then_every_result(
    short_export, tiny_options, monkeypatch
):
    monkeypatch.setattr(sampling, "MOST_ENCODED", 150)
    monkeypatch.setitem(EFFORTS, "standard", replace(EFFORTS["standard"], learning_tokens=1000))
    add_surprise, early = pipeline.add_surprise, []

    def note_the_queue(runtime, audit, *rest):
        early.append(pd.read_csv(audit.path / "queue.csv"))
        add_surprise(runtime, audit, *rest)

    monkeypatch.setattr(pipeline, "add_surprise", note_the_queue)
    wrong = pd.DataFrame(
        {"text": ["Awful, useless pan.", "Lovely, perfect pan."], "rating": [5, 1]}
    )
    table = pd.concat([wrong, pd.read_csv(short_export)[["text", "rating"]]], ignore_index=True)
    opened = starlint.audit(table, **tiny_options)
    audit, final = AuditFolder(opened.folder), pd.read_csv(opened.folder / "queue.csv")
    assert early[0][["row", "mismatch"]].equals(final[["row", "mismatch"]])

    scores, predictions = map(audit.results.read, (results.SCORES, results.PREDICTIONS))
    assert scores.loc[[0, 1], "suspect"].all()
    assert scores["lean_tuned"].count() < scores["rde"].count() == len(predictions) < len(table)
    tested = predictions["held_out"] & predictions["sampled"]
    assert opened.summary["held_out"]["reviews"] == tested.sum() < predictions["held_out"].sum()
    assert audit.results.read(results.MAP).index.equals(predictions.index)
    assert len(read_moves(audit).examples)

    unread = int(scores.index.difference(predictions.index)[0])
    jobs.run(audit, "evidence", reviews=[unread])
    jobs.run(audit, "neighbours", reviews=[unread, 0])
    assert unread in audit.results.read(results.EVIDENCE).index
    assert audit.results.read(results.NEIGHBOURS)["by_words"][[unread, 0]].tolist() == [True, False]

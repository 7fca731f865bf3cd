from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint import open_audit
from starlint.core.jobs import runner, tuning
from starlint.core.models import sampling
from starlint.core.models.sampling import learning_rows, reader_folds
from starlint.core.ranking.cascade import first_rows
from starlint.core.ranking.teaching import lessons, verdict_leans
from starlint.core.reviews.records import Reviews
from starlint.core.reviews.scale import stated_scale
from starlint.core.settings import EFFORTS, Settings
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from tests.plain_maps import draw_plain_maps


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


def test_texts_that_open_alike_share_a_fold_unless_most_do():
    others = [f"{a}{b} {b}{a}{a}" for a in "abcdefghij" for b in "klmnopqrst"]
    alike = [f"Terrible app, worst ever. {word} {word}" for word in "abcdefghij"]
    assert len(set(reader_folds(reviews_of([5] * 110, alike + others), 0)[:10])) == 1
    assert len(set(reader_folds(reviews_of([5] * 20, alike + others[:10]), 0)[:10])) > 3


def test_the_model_is_taught_readings_and_verdicts_and_no_rating():
    opinions = pd.DataFrame({"words": [0.5, 0.5, -0.2, 0.1], "judge": [np.nan, -1, np.nan, -1]})
    for ratings in ([5, 5, 1, 5], [1, 1, 1, 1]):
        reviews = reviews_of(ratings)
        verdicts = verdict_leans(pd.Series({2: 4.0}), reviews)
        inputs = opinions, verdicts, np.arange(4), np.arange(4) == 3
        training, tested = lessons(reviews, *inputs, budget=1000)
        assert training.groupby(level=0).mean().tolist() == pytest.approx([0.5, -0.7, 0.5])
        assert training.groupby(level=0).size().tolist() == [1, 3, 3]
        assert tested.index.tolist() == ["text 0003"]
    assert verdict_leans(pd.Series({0: np.nan}), reviews)[:2] == pytest.approx(
        [-1, np.nan], nan_ok=True
    )


def test_models_learn_first_from_both_sides_alike_and_last_from_copies():
    texts = [f"text {number:04}" for number in range(1999)] + ["text 0000"]
    reviews = reviews_of([5] * 1800 + [1] * 200, texts)
    order = learning_rows(reviews, Settings())
    assert 35 < (order[:100] >= 1800).sum() < 60
    assert order[-1] == 1999


@pytest.mark.slow
def test_a_file_too_large_to_encode_whole_gets_its_queue_first_and_then_every_result(
    short_export, tiny_options, monkeypatch
):
    monkeypatch.setattr(sampling, "MOST_ENCODED", 150)
    monkeypatch.setitem(EFFORTS, "standard", replace(EFFORTS["standard"], learning_tokens=1000))
    save_outputs, early = tuning.save_outputs, []

    def note_the_queue(runtime, audit, *rest):
        early.append(pd.read_csv(audit.path / "queue.csv"))
        save_outputs(runtime, audit, *rest)

    monkeypatch.setattr(tuning, "save_outputs", note_the_queue)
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
    draw_plain_maps(audit)
    assert audit.results.read(results.MAP).index.equals(predictions.index)
    assert len(open_audit(audit.path).attacks_view.moves.examples)

    unread = int(scores.index.difference(predictions.index)[0])
    runner.run(audit, "evidence", reviews=[unread])
    runner.run(audit, "neighbours", reviews=[unread, 0])
    assert unread in audit.results.read(results.EVIDENCE).index
    assert audit.results.read(results.NEIGHBOURS)["by_words"][[unread, 0]].tolist() == [True, False]

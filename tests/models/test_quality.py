import numpy as np
import pandas as pd
import pytest

from starlint.core.models.quality import (
    confusion,
    held_out_quality,
    rating_table,
    zero_shot_quality,
)
from starlint.core.reviews import Scale

PREDICTIONS = pd.DataFrame(
    [
        (True, 1.0, 1.2, 0.9, 0.5),
        (True, 1.0, 0.5, 0.8, 0.5),
        (True, 0.5, -0.5, 0.2, -0.5),
        (True, -1.0, -1.0, 0.1, 0.5),
        (True, 0.0, 0.5, 0.7, 0.0),
        (False, -1.0, 1.0, 0.9, 1.0),
    ],
    columns=["held_out", "given", "lean", "high", "frozen_lean"],
).assign(sampled=True)


def test_quality_is_measured_on_held_out_reviews_alone():
    quality = held_out_quality(PREDICTIONS, Scale(1, 5))
    assert (quality.reviews, quality.accuracy, quality.majority_rate) == (5, 0.75, 0.75)
    assert quality.balanced_accuracy == pytest.approx((2 / 3 + 1) / 2)
    assert quality.error == pytest.approx((0 + 1 + 2 + 0 + 1) / 5)
    assert quality.frozen_accuracy == 0.5
    assert quality.frozen_error == pytest.approx((1 + 1 + 2 + 3 + 0) / 5)


def test_the_confusion_matrix_has_every_rating():
    counts = confusion(PREDICTIONS, Scale(1, 5))
    assert counts.index.tolist() == counts.columns.tolist() == ["1", "2", "3", "4", "5"]
    assert counts.loc["5"].tolist() == [0, 0, 0, 1, 1]
    assert counts.to_numpy().sum() == 5


@pytest.mark.parametrize("scale", [Scale(1, 10, step=0.1), Scale(0, 100), Scale(0.5, 10, step=0.5)])
def test_a_fine_scale_is_counted_in_wider_steps_and_loses_nobody(scale):
    leans = np.linspace(-1, 1, 57)
    counts = rating_table(leans, -leans, scale)
    assert len(counts) <= 11
    assert counts.to_numpy().sum() == 57


def test_an_unusable_zero_shot_answer_counts_as_wrong():
    answers = pd.DataFrame(
        {"given": [1, 1, -1, -1], "high": [0.9, 0.8, 0.1, 0.7], "answer": [1, np.nan, 0, np.nan]}
    ).assign(model="m", rate_limits=0.75)
    quality = zero_shot_quality(answers)
    assert (quality.accuracy, quality.audited_accuracy) == (0.5, 0.75)
    assert (quality.unusable, quality.rate_limits) == (2, 3)

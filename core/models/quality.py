"""How well the audited model predicts the ratings of reviews that it never trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale


@dataclass(frozen=True)
class Quality:
    """Accuracy is on the side of the scale, so it leaves out reviews at the middle.

    Error is the mean distance from the given rating, in the scale's own units. The `frozen`
    figures are those of a ridge head on the encoder before fine-tuning.
    """

    reviews: int
    accuracy: float
    balanced_accuracy: float
    majority_rate: float
    error: float
    frozen_accuracy: float
    frozen_error: float


def is_tested(predictions: pd.DataFrame) -> pd.Series:
    """Whether each review is held out, and was not read only for being a likely suspect."""
    return predictions["held_out"] & predictions["sampled"]


def rightly_classified(predictions: pd.DataFrame) -> pd.Series:
    """Whether each review is held out, has a side, and is put on that side by the model."""
    given = predictions["given"]
    return (
        is_tested(predictions)
        & (Scale.side_of_lean(given) != 0)
        & ((predictions["high"] > 0.5) == (given > 0))
    )


def held_out_quality(predictions: pd.DataFrame, scale: Scale) -> Quality:
    """The quality of stored `predictions`, with errors in the units of `scale`."""
    held_out = predictions[is_tested(predictions)]
    sided = held_out[Scale.side_of_lean(held_out["given"]) != 0]
    side, right = sided["given"] > 0, rightly_classified(sided)

    def error(column: str) -> float:
        distance = (held_out[column].clip(-1, 1) - held_out["given"]).abs()
        return float(distance.mean() * (scale.high - scale.middle))

    return Quality(
        reviews=len(held_out),
        accuracy=float(right.mean()),
        balanced_accuracy=float(right.groupby(side).mean().mean()),
        majority_rate=float(side.value_counts(normalize=True).max()),
        error=error("lean"),
        frozen_accuracy=float(((sided["frozen_lean"] > 0) == side).mean()),
        frozen_error=error("frozen_lean"),
    )


def confusion(predictions: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Held-out reviews by given rating (rows) and predicted rating (columns)."""
    held_out = predictions[is_tested(predictions)]
    return rating_table(held_out["given"].to_numpy(), held_out["lean"].to_numpy(), scale)


def rating_table(given: np.ndarray, suggested: np.ndarray, scale: Scale) -> pd.DataFrame:
    """Counts pairs of leans by rating. A scale of many small steps is counted in wider ones."""
    scale = scale.banded()
    ratings = scale.values()
    counts = pd.crosstab(scale.rating(given), scale.rating(suggested))
    counts = counts.reindex(index=ratings, columns=ratings, fill_value=0)
    return counts.rename(index=scale.name, columns=scale.name)


@dataclass(frozen=True)
class ZeroShot:
    """Both models' accuracy on the same reviews. An unusable answer counts as wrong."""

    model: str
    reviews: int
    accuracy: float
    audited_accuracy: float
    unusable: int
    rate_limits: int


def zero_shot_quality(answers: pd.DataFrame) -> ZeroShot:
    """Counts the right ones among the stored `answers` of a zero-shot comparison."""
    side = answers["given"] > 0
    return ZeroShot(
        model=answers["model"].iloc[0],
        reviews=len(answers),
        accuracy=float((answers["answer"] == side).mean()),
        audited_accuracy=float(((answers["high"] > 0.5) == side).mean()),
        unusable=int(answers["answer"].isna().sum()),
        rate_limits=round(answers["rate_limits"].sum()),
    )

"""Whether a cleaning helps: one classifier is trained on raw, cleaned and randomly thinned data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.records import Reviews
from starlint.core.wording import counted

from .cleaning import DROP, RELABEL

RAW, CLEANED, RANDOM = "raw", "cleaned", "random rows dropped"
# More splits hardly narrow the interval, as they overlap.
SEEDS = 10
# The share of the reviews that each split tests on.
HELD_OUT = 0.25
# Chinese and Japanese leave no spaces, and emoji and "!" carry opinion too.
_TOKEN = r"[\u3040-\u30ff\u4e00-\u9fff]|\w+|[^\w\s.,]"
# A larger file is sampled, as the classifier is trained thirty times.
MOST_REVIEWS = 25_000
# It leaves five reviews of each side to test on.
_LEAST_EACH_SIDE = 20


@dataclass(frozen=True, repr=False)
class CleaningEvaluation:
    """How a classifier did when trained on the raw, the cleaned and randomly thinned reviews."""

    dropped: int
    relabelled: int
    tested_on: int
    """About how many reviews each seed holds out."""
    aucs: dict[str, list[float]]
    """For each way of training, the AUC under each seed. Accuracy would not do: dropping moves
    the threshold between the sides, and that drowns what the classifier has learned."""

    @property
    def seeds(self) -> int:
        """How many splits were tried."""
        return len(self.aucs[RAW])

    @property
    def table(self) -> pd.DataFrame:
        """The mean AUC, and the gain over the raw data, each with its 95% interval."""
        trials = pd.DataFrame(self.aucs)[[RAW, CLEANED, RANDOM]]
        lines = {
            arm: [*interval(trials[arm]), *interval(trials[arm] - trials[RAW])] for arm in trials
        }
        columns = ["auc", "low", "high", "gain", "gain_low", "gain_high"]
        return pd.DataFrame(lines, columns).T.rename_axis("trained_on")

    @property
    def outcome(self) -> str:
        """Whether it "helped", "hurt" or made "no difference" that the test can show."""
        cleaned = self.table.loc[CLEANED]
        if cleaned["gain_high"] < 0:
            return "hurt"
        beats_chance = cleaned["gain"] > self.table.at[RANDOM, "gain"]
        return "helped" if cleaned["gain_low"] > 0 and beats_chance else "no difference"

    @property
    def sentence(self) -> str:
        raw, cleaned, random = (line for _, line in self.table.iterrows())
        said = "made no difference that this test can show"
        gain, low, high = 100 * cleaned[["gain", "gain_low", "gain_high"]]
        sentence = (
            f"Cleaning {said if self.outcome == 'no difference' else self.outcome}. "
            f"With {counted(self.dropped, 'review')} dropped and {self.relabelled:,} relabelled, "
            f"the classifier's AUC went from {raw['auc']:.1%} to {cleaned['auc']:.1%}: "
            f"{gain:+.1f} points (95% interval {low:+.1f} to {high:+.1f})."
        )
        if self.dropped:
            sentence += f" Dropping as many at random gave {random['auc']:.1%}."
        return sentence

    def __repr__(self) -> str:
        return f"{self.sentence}\n{self.table.round(3).to_string()}"


def interval(trials: pd.Series) -> tuple[float, float, float]:
    """The mean and its 95% interval, widened as Nadeau and Bengio do for splits that overlap."""
    error = trials.std() * np.sqrt(1 / len(trials) + HELD_OUT / (1 - HELD_OUT))
    reach = stdtrit(len(trials) - 1, 0.975) * error
    return trials.mean(), trials.mean() - reach, trials.mean() + reach


def evaluate_cleaning(
    all_reviews: Reviews, changes: pd.DataFrame, seed: int, progress: Progress = no_progress
) -> CleaningEvaluation:
    """Tests whether a cleaning gives a better classifier.

    Args:
        all_reviews: The reviews as they came.
        changes: What `plan_changes` gives.
        seed: Draws the sample, if there are more than `MOST_REVIEWS`.
        progress: Is told the share that is done.
    """
    changes, table = changes.set_index("review"), all_reviews.table
    dropped = table.index.intersection(changes.index[changes["action"] == DROP])
    corrected = changes.loc[changes["action"] == RELABEL, "rating"]
    if dropped.empty and corrected.empty:
        raise StarlintError(
            "This cleaning drops and relabels nothing, so there is nothing to compare. Confirm "
            "findings in Triage, or name kinds to take on trust."
        )
    sample = table.sample(min(len(table), MOST_REVIEWS), random_state=seed)
    reviews = Reviews(sample, all_reviews.scale)
    ratings = corrected.reindex(sample.index).fillna(sample["rating"]).to_numpy()
    cleaned = np.where(sample.index.isin(dropped), 0, reviews.scale.side(ratings))
    tested_on, aucs = _compare(reviews, cleaned, sample.index.isin(dropped), progress)
    return CleaningEvaluation(len(dropped), len(corrected), tested_on, aucs)


def _compare(
    reviews: Reviews, cleaned: np.ndarray, dropped: np.ndarray, progress: Progress
) -> tuple[int, dict[str, list[float]]]:
    """`cleaned` has each review's side after cleaning: 0 if it has none, or is `dropped`.

    The held-out reviews stay as they came. Leaving out the flagged ones would favour the cleaning,
    as they are the ones that models get wrong. Copies are held out together.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    raw, groups = reviews.sides, reviews.copy_groups
    fewest = min(len(set(groups[sides == side])) for sides in (raw, cleaned) for side in (-1, 1))
    if fewest < _LEAST_EACH_SIDE:
        raise StarlintError(
            f"This test takes {_LEAST_EACH_SIDE} different reviews on each side of the scale, "
            "before and after cleaning. Audit a larger file, or drop less."
        )
    words = TfidfVectorizer(token_pattern=_TOKEN, ngram_range=(1, 2), sublinear_tf=True)
    words.set_params(min_df=2 if len(reviews) > 1000 else 1)
    features = words.fit_transform(reviews.texts)
    # Each side is sampled apart, so that the rarer is always among the held-out reviews.
    group_sides = pd.Series(raw).groupby(groups).first()
    aucs: dict[str, list[float]] = {RAW: [], CLEANED: [], RANDOM: []}
    model = LogisticRegression(C=4, class_weight="balanced", solver="liblinear", random_state=0)

    def auc(sides: np.ndarray, held_out: np.ndarray) -> float:
        rows, test = ~held_out & (sides != 0), held_out & (raw != 0)
        if len(np.unique(sides[rows])) < 2:  # Chance has dropped a whole side.
            return 0.5
        guesses = model.fit(features[rows], sides[rows]).decision_function(features[test])
        return float(roc_auc_score(raw[test], guesses))

    for seed in range(SEEDS):
        drawn = group_sides.groupby(group_sides).sample(frac=HELD_OUT, random_state=seed)
        held_out, thinned = np.isin(groups, drawn.index), raw.copy()
        training = np.random.default_rng(seed).permutation(np.flatnonzero(~held_out & (raw != 0)))
        thinned[training[: dropped[training].sum()]] = 0
        for arm, sides in {RAW: raw, CLEANED: cleaned, RANDOM: thinned}.items():
            aucs[arm].append(auc(sides, held_out))
        progress((seed + 1) / SEEDS)
    return int((held_out & (raw != 0)).sum()), aucs

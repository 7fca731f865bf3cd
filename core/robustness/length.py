"""How the chance that typos flip a review depends on its length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import fisher_exact, norm

from starlint.core.wording import counted, share

# Ouyang et al. found reviews of fewer words to be the fragile ones.
SHORT_WORDS = 10
# Below this share of the reviews on either side of `SHORT_WORDS`, the median divides them.
_LEAST_SHARE = 0.1
# A curve needs this many reviews that flipped, and as many that held.
_LEAST_REVIEWS = 5
# With this many, it may bend: on app reviews, those of one word flip less than those of four.
_REVIEWS_TO_BEND = 20
# The longest few reviews would stretch the axis over lengths that the curve knows little of.
_LONGEST = 0.99
# As many dots as the chart has room for.
_BINS = 8


@dataclass(frozen=True)
class Tries:
    """The tries on one group of reviews."""

    flipped: int
    total: int

    @property
    def rate(self) -> float:
        return self.flipped / self.total

    def __str__(self) -> str:
        return f"{self.flipped:,} of {self.total:,} tries ({share(self.flipped, self.total)})"


@dataclass(frozen=True)
class LengthEffect:
    limit: int
    """A short review has fewer words than this."""
    short: Tries
    long: Tries
    is_clear: bool
    """Whether the two differ beyond chance, by Fisher's test on the reviews that ever flipped."""
    observed: pd.DataFrame
    """For bins of reviews by length: mean `words`, `shortest`, `longest`, `flipped` and `tries`."""
    curve: pd.DataFrame | None
    """The fitted `rate` at each number of `words`, with its 95% band from `low` to `high`."""

    @property
    def tries(self) -> Tries:
        """Those on reviews of every length."""
        return Tries(self.short.flipped + self.long.flipped, self.short.total + self.long.total)

    @property
    def headline(self) -> str:
        short, long, every = self.short, self.long, self.tries
        if not every.flipped:
            return f"Typos flipped no review: {every}."
        if not self.is_clear:
            return f"Typos flip a review in {every}, with no clear effect of its length."
        under = f"under {counted(self.limit, 'word')}"
        if self.short_is_weaker:
            weak, strong, ratio = under, "longer", long.rate and short.rate / long.rate
        else:
            weak, strong = f"of {counted(self.limit, 'word')} or more", "shorter"
            ratio = short.rate and long.rate / short.rate
        if not ratio:
            return f"Only reviews {weak} were flipped by typos."
        return f"With typos, reviews {weak} flip {_times(ratio)} as often as {strong} ones."

    @property
    def short_is_weaker(self) -> bool:
        return self.is_clear and self.short.rate > self.long.rate

    @property
    def counts(self) -> str:
        """The figures behind the headline."""
        groups = {f"Under {counted(self.limit, 'word')}": self.short, "Longer": self.long}
        if not (self.short.total and self.long.total):
            return "The attacked reviews are too alike in length to compare."
        return " ".join(f"{name}: {tries}." for name, tries in groups.items())


def length_effect(outcomes: pd.DataFrame) -> LengthEffect:
    """Compares short reviews with long ones, in an `outcome_table` that is not empty."""
    reviews = outcomes.groupby("review").agg(
        words=("words", "first"), flipped=("succeeded", "sum"), tries=("succeeded", "size")
    )
    limit = _limit(reviews["words"])
    groups = reviews[reviews["words"] < limit], reviews[reviews["words"] >= limit]
    short, long = (Tries(int(g["flipped"].sum()), int(g["tries"].sum())) for g in groups)
    ever = [[(g["flipped"] > 0).sum(), (g["flipped"] == 0).sum()] for g in groups]
    is_clear = bool(fisher_exact(ever).pvalue < 0.05)
    return LengthEffect(limit, short, long, is_clear, _observed(reviews), _curve(reviews))


def _limit(words: pd.Series) -> int:
    if _LEAST_SHARE <= (words < SHORT_WORDS).mean() <= 1 - _LEAST_SHARE:
        return SHORT_WORDS
    return max(int(words.median()), int(words.min()) + 1)


def _observed(reviews: pd.DataFrame) -> pd.DataFrame:
    """Bins of about equally many reviews. Reviews of one length share a bin."""
    bins = (reviews["words"].rank(method="min") - 1) * _BINS // len(reviews)
    return reviews.groupby(bins.to_numpy()).agg(
        words=("words", "mean"),
        shortest=("words", "min"),
        longest=("words", "max"),
        flipped=("flipped", "sum"),
        tries=("tries", "sum"),
    )


def _curve(reviews: pd.DataFrame) -> pd.DataFrame | None:
    """A logistic regression on the log of the length and, with enough reviews, its square.

    Tries on one review are alike, so the band is from a sandwich covariance over reviews.
    """
    from sklearn.linear_model import LogisticRegression  # Or `import starlint` would wait for it.

    words, flipped, tries = reviews[["words", "flipped", "tries"]].to_numpy(float).T
    words = words.clip(1)
    evidence, distinct = min((flipped > 0).sum(), (flipped < tries).sum()), len(np.unique(words))
    if evidence < _LEAST_REVIEWS or distinct < 2:
        return None
    terms = 3 if evidence >= _REVIEWS_TO_BEND and distinct > 3 else 2
    centre = np.log(words).mean()
    design = np.vander(np.log(words) - centre, terms)
    # The slight penalty keeps the fit finite when only the shortest reviews flipped.
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    weights = np.r_[flipped, tries - flipped]
    model.fit(np.vstack([design, design]), np.repeat([1, 0], len(words)), weights)
    chance = expit(design @ model.coef_[0])
    information = design.T * (tries * chance * (1 - chance)) @ design + np.eye(terms) / model.C
    bread = np.linalg.inv(information)
    sandwich = bread @ (design.T * (flipped - tries * chance) ** 2 @ design) @ bread

    lengths = np.geomspace(words.min(), np.quantile(words, _LONGEST, method="higher"), 60)
    grid = np.vander(np.log(lengths) - centre, terms)
    # With few flips the sandwich is too narrow, so the band is never less than the plain one.
    variance = np.maximum(*((grid @ each * grid).sum(axis=1) for each in (sandwich, bread)))
    odds, reach = grid @ model.coef_[0], norm.ppf(0.975) * np.sqrt(variance)
    rates = {"rate": expit(odds), "low": expit(odds - reach), "high": expit(odds + reach)}
    return pd.DataFrame({"words": lengths, **rates})


def _times(ratio: float) -> str:
    return f"{ratio:.1f}".removesuffix(".0") + " times" if ratio < 10 else f"{ratio:.0f} times"

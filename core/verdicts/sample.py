"""The stratified random sample behind the estimate: its design, its storage and its interval."""

import json
import math
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.stats import binom

from starlint.core.errors import StarlintError
from starlint.core.store.database import STANDING, appending, now, select
from starlint.core.store.folder import AuditFolder
from starlint.core.store.migrations.sample import complete_strata
from starlint.core.store.results import SCORES

ROUND = 25
"""The sample is shuffled in rounds of this many, so its order says nothing of the scores."""

# The top stratum is the suspects, but no smaller than this share, so a clean file has one too.
_LEAST_TOP_SHARE = 0.01
# The second stratum, where the mismatches that the model missed are likeliest.
_DOUBTFUL_SHARE = 0.1
# However clean a stratum looks, it is read as if this share of it were mismatches: the sample is
# there to find what the model missed.
_LEAST_RATE = 0.01
# On each side of a 95% interval.
_TAIL = 0.025


@dataclass(frozen=True)
class Rate:
    """A share from 0 to 1, with its 95% interval."""

    rate: float
    low: float
    high: float


def stratify(scores: np.ndarray) -> np.ndarray:
    """Each review's stratum: 0 for the suspects, 1 for the doubtful and 2 for the rest."""
    top = max(int((scores > 0.5).sum()), math.ceil(_LEAST_TOP_SHARE * len(scores)))
    places = np.argsort(np.argsort(-scores, kind="stable"))
    return np.digitize(places, [top, top + math.ceil(_DOUBTFUL_SHARE * len(scores))])


def sample_turns(scores: np.ndarray, strata: np.ndarray, lots: np.ndarray) -> np.ndarray:
    """When each review is to be read, lowest first. The first of every stratum gets 0.

    Within a stratum the random `lots` decide. Strata are read in proportion to their size times
    their expected spread (Neyman's allocation).
    """
    turns = np.empty(len(scores))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        members = members[np.argsort(lots[members])]
        expected = np.clip(scores[members].mean(), _LEAST_RATE, 0.5)
        turns[members] = np.arange(len(members)) / len(members) / np.sqrt(expected * (1 - expected))
    return turns


def shuffled_in_rounds(order: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The `order`, shuffled within each `ROUND`."""
    return order[np.lexsort((random.random(len(order)), np.arange(len(order)) // ROUND))]


def stratified_rate(sizes: np.ndarray, read: np.ndarray, found: np.ndarray) -> Rate:
    """The rate in the whole, from each stratum's size, reviews read (one at least) and finds.

    Each stratum gets a mid-P binomial interval, which stays wide where nothing was found and
    shrinks to nothing as the stratum is read to its end. The distances to the limits are then
    added as variances are (Zou and Donner's MOVER).
    """
    shares = found / read
    lows = 1 - np.array(list(map(_upper_limit, read - found, read)))
    highs = np.array(list(map(_upper_limit, found, read)))
    weights = sizes / sizes.sum()
    reach = weights * np.sqrt((sizes - read) / np.maximum(sizes - 1, 1))
    rate = float(weights @ shares)
    low = rate - np.linalg.norm(reach * (shares - lows))
    high = rate + np.linalg.norm(reach * (highs - shares))
    # What was read is known for certain.
    least, most = found.sum() / sizes.sum(), 1 - (read - found).sum() / sizes.sum()
    return Rate(rate, float(min(max(low, least), rate)), float(max(min(high, most), rate)))


@cache
def _upper_limit(found: int, read: int) -> float:
    """The rate at which fewer finds, and half the probability of just as many, fill the tail."""

    def excess(rate: float) -> float:
        return binom.cdf([found - 1, found], read, rate).mean() - _TAIL

    return brentq(excess, 0, 1) if found < read else 1.0


LARGEST_SAMPLE = 2000
STRATA = ["Most suspect", "Next tenth", "The rest"]
"""Each export that brought new reviews has these three, so a stratum's number may be higher."""

# New reviews are sampled up to this many times as densely as the earlier ones, to fill one round:
# a stratum with a handful of verdicts would widen the interval more than all the others.
_DENSEST_TOP_UP = 3
_CURRENT = f"action = (SELECT min(action) FROM sample_plans WHERE {STANDING})"


@dataclass(frozen=True)
class EarlierSample:
    """What a carry notes of the followed audit's sample."""

    share: float = 0
    """The share of its reviews that were to be read."""
    tallies: list[list[int]] = field(default_factory=list)
    """Its `estimate.tally`, if the two audits have no review in common."""


def plan_sample(audit: AuditFolder, size: int) -> None:
    """Draws the sample, or lengthens the one that there is, to this many reviews.

    The order is drawn once and stored with its strata, so the sample stays valid whatever becomes
    of the scores, and nobody can draw again for a better result.
    """
    if not 1 <= size <= LARGEST_SAMPLE:
        raise StarlintError(f"A sample has 1 to {LARGEST_SAMPLE:,} reviews, not {size:,}.")
    if planned_sample(audit).empty:
        _draw(audit)
    with appending(audit) as database:
        database.execute(
            "INSERT INTO sample_plans SELECT action, min(?, count(*)), ? FROM sample_order "
            f"WHERE {_CURRENT}",
            (size, now()),
        )


def top_up_sample(audit: AuditFolder) -> None:
    """Draws the sample of an audit that follows one with a sample. The reviews need scores."""
    if earlier_sample(audit)[1].share and planned_sample(audit).empty:
        _draw(audit)


def planned_sample(audit: AuditFolder) -> pd.DataFrame:
    """The reviews to read, in order, with their `stratum` and `stratum_size`."""
    sample = select(
        audit,
        f"SELECT review, stratum, stratum_size FROM sample_order WHERE {_CURRENT} AND place <= "
        f"(SELECT max(size) FROM sample_plans WHERE {_CURRENT}) ORDER BY place",
    )
    return sample.astype(int).set_index("review")


def earlier_sample(audit: AuditFolder) -> tuple[int, EarlierSample]:
    """The action of the standing carry (0 if there is none), and what it noted."""
    carries = select(audit, f"SELECT action, earlier_sample FROM carries WHERE {STANDING}")
    if carries.empty:
        return 0, EarlierSample()
    action, noted = carries.iloc[0]
    return int(action), EarlierSample(**json.loads(noted))


def sample_design(audit: AuditFolder) -> pd.DataFrame:
    """Every review's `stratum`, its `place` in the order or NaN, and whether it is `planned`.

    Empty if no sample was drawn.
    """
    order = select(audit, f"SELECT * FROM sample_order WHERE {_CURRENT}")
    order = order.astype(int).set_index("review")
    stored = select(audit, f"SELECT review, stratum FROM strata WHERE {_CURRENT}")
    strata = stored.astype(int).set_index("review")["stratum"]
    strata = complete_strata(strata, order, audit.results)
    planned = strata.index.isin(planned_sample(audit).index)
    return strata.to_frame("stratum").assign(place=order["place"], planned=planned)


def _scores(audit: AuditFolder) -> pd.Series:
    scores = audit.results.find(SCORES)
    if scores is None:
        raise StarlintError("The reviews have no scores yet. Draw the sample once they have.")
    return scores["mismatch"]


def _draw(audit: AuditFolder) -> None:
    scores, (action, earlier) = _scores(audit), earlier_sample(audit)
    query = "SELECT review, stratum, place, planned FROM carried_reviews WHERE action = ?"
    carried = select(audit, query, action).astype(float).astype({"review": int})
    strata, order, size = extend_design(
        scores.to_numpy(),
        carried.set_index("review").reindex(scores.index),
        earlier.share,
        np.random.default_rng([audit.settings.seed, len(scores)]),
    )
    places = np.arange(1, len(order) + 1)
    lines = [places, scores.index[order], strata[order], np.bincount(strata)[strata[order]]]
    with appending(audit) as database:
        if database.execute(f"SELECT 1 FROM sample_plans WHERE {STANDING}").fetchone():
            return  # Someone else drew it meanwhile.
        database.executemany(
            f"INSERT INTO sample_order VALUES ({action}, ?, ?, ?, ?)",
            np.column_stack(lines).tolist(),
        )
        database.executemany(
            f"INSERT INTO strata VALUES ({action}, ?, ?)",
            sorted(zip(scores.index.tolist(), strata.tolist(), strict=True)),
        )
        database.execute("INSERT INTO sample_plans VALUES (?, ?, ?)", (action, size, now()))


def new_design(scores: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Every review's stratum, and the positions to read in order, where no sample came before."""
    nothing = pd.DataFrame(np.nan, range(len(scores)), ["stratum", "place", "planned"])
    return extend_design(scores, nothing, 0, random)[:2]


def extend_design(
    scores: np.ndarray, carried: pd.DataFrame, share: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, int]:
    """Every review's stratum, the positions to read in order, and how many of those are planned.

    `carried` is an earlier `sample_design`, aligned with `scores` and NaN for new reviews. Its
    reviews keep their strata and their order, so what is left of its sample is a random sample of
    what is left of each stratum. New reviews get strata of their own, sampled at `share` or more.
    """
    new = carried["stratum"].isna().to_numpy()
    strata = carried["stratum"].fillna(-1).to_numpy(int, copy=True)
    strata[new] = stratify(scores[new]) + len(STRATA) * (strata.max() // len(STRATA) + 1)
    places = carried["place"].fillna(np.inf).to_numpy()
    lots = np.argsort(np.lexsort((random.random(len(scores)), places)))
    turns = sample_turns(scores, strata, lots)
    by_turn = np.argsort(turns, kind="stable")

    kept = (carried["planned"] == 1).to_numpy()
    even = math.ceil(share * new.sum())
    top_up = min(max(even, min(ROUND, _DENSEST_TOP_UP * even)), LARGEST_SAMPLE)
    planned = kept | (turns == 0)
    planned[by_turn[new[by_turn]][:top_up]] = True
    waiting = by_turn[~planned[by_turn]]
    planned[waiting[: max(ROUND - planned.sum(), 0)]] = True

    further = by_turn[~planned[by_turn]][: max(LARGEST_SAMPLE - planned.sum(), 0)]
    parts = (by_turn[kept[by_turn]], by_turn[(planned & ~kept)[by_turn]], further)
    # The kept reviews stay in their earlier order, so that any beginning is still random.
    order = [parts[0][np.argsort(places[parts[0]], kind="stable")]]
    order += [shuffled_in_rounds(part, random) for part in parts[1:]]
    return strata, np.concatenate(order), int(planned.sum())

"""Completes a sample that an earlier release drew.

The log of verdicts is migrated apart from the results, and without them, so this step is taken
whenever such a sample is read.
"""

import pandas as pd

from starlint.core.store.results import SCORES, Results


def complete_strata(strata: pd.Series, order: pd.DataFrame, results: Results) -> pd.Series:
    """Format 1 kept the strata of the drawn reviews only. The others fill them by score.

    Args:
        strata: Each review's stratum, as stored.
        order: The drawn reviews, with their `stratum` and `stratum_size`.
        results: The audit's.
    """
    if len(strata) or order.empty:
        return strata
    groups = order.groupby("stratum")["stratum_size"]
    missing = groups.first() - groups.size()
    scores = results.read(SCORES)["mismatch"]
    others = scores.sort_values(ascending=False, kind="stable").index.drop(order.index)
    return pd.concat([order["stratum"], pd.Series(missing.index.repeat(missing), others)])

"""A review's identity: what makes it the same review in another export."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .copies import copy_hashes
from .export import Reading
from .names import Column, column_named, ideas

_DETAILS = ("product", "author", "date")
# Exports that overlap and were joined repeat some ids.
_LEAST_DISTINCT = 0.5


def find_id_column(reading: Reading, cells: pd.DataFrame, named: Column | None) -> str | None:
    """The column of the user's table with the reviews' own ids. `named` overrules; "" is none."""
    if named is not None:
        purpose = "to take the ids from"
        return None if named == "" else str(column_named(named, reading.columns, purpose))
    roles = (reading.rating_column, reading.product_column, reading.author_column)
    taken = {str(column) for column in (*reading.text_columns, *roles, reading.date_column)}
    candidates = [
        column
        for column in cells.columns
        if column not in taken
        and {"id"} <= ideas(column) <= {"id", "review", "text", "rating", "reply"}
        and cells[column].nunique() > _LEAST_DISTINCT * len(cells)
    ]
    return min(candidates, key=lambda c: ("reply" in ideas(c), -len(ideas(c))), default=None)


def review_ids(reviews: pd.DataFrame) -> pd.Series:
    """Each review's own `id` or, where that is "", a digest of its content and details."""
    digests = _digests(reviews, _DETAILS).map("{:016x}".format).astype("str")
    return reviews["id"].where(reviews["id"] != "", digests)


def match_reviews(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.Series:
    """For each earlier review that is still there unchanged, its index among the `later` ones.

    Reviews with two different ids are never one. Where either has none, the content decides with
    the product, author and date, as far as both exports have those.
    """
    old, new = _digests(earlier, ()), _digests(later, ())
    own_old, own_new = earlier["id"] != "", later["id"] != ""
    by_id = _pair(earlier["id"][own_old], later["id"][own_new])
    unchanged = old.loc[by_id.index].to_numpy() == new.loc[by_id.to_numpy()].to_numpy()
    same_text = copy_hashes(earlier["text"].loc[by_id.index]) == copy_hashes(
        later["text"].loc[by_id.to_numpy()]
    )
    details = [c for c in _DETAILS if _filled(earlier[c]) and _filled(later[c])]
    old, new = _digests(earlier, details), _digests(later, details)
    if same_text.sum() < len(by_id) / 2:  # The "ids" only number the rows of each export.
        return _pair(old, new)
    found = by_id[unchanged]
    old, new = old.drop(by_id.index), new.drop(by_id.to_numpy())
    found = pd.concat([found, _pair(old[~own_old], new)])
    new = new.drop(found.to_numpy(), errors="ignore")
    return pd.concat([found, _pair(old[own_old], new[~own_new])])


def _digests(reviews: pd.DataFrame, details: Sequence[str]) -> pd.Series:
    parts = reviews[["rating", *details]].assign(text=copy_hashes(reviews["text"]))
    for name in {"product", "author"}.intersection(details):
        parts[name] = parts[name].str.casefold().str.replace(r"\s+", "", regex=True)
    if "date" in parts:
        parts["date"] = parts["date"].dt.floor("min").dt.as_unit("s")  # Spreadsheets drop seconds.
    return pd.util.hash_pandas_object(parts, index=False)


def _filled(values: pd.Series) -> bool:
    return bool((values.notna() & (values != "")).any())


def _pair(old: pd.Series, new: pd.Series) -> pd.Series:
    """Pairs equal values one to one: of three now and two before, one is new."""
    left, right = (
        pd.DataFrame({"key": keys, "copy": keys.groupby(keys).cumcount(), "review": keys.index})
        for keys in (old, new)
    )
    pairs = left.merge(right, on=["key", "copy"])
    return pd.Series(pairs["review_y"].to_numpy(np.int64), pairs["review_x"].to_numpy(np.int64))

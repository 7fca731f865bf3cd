"""A review's identity: what makes it the same review in another export."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .copies import copy_hashes
from .names import Column, column_named, ideas
from .records import ParseReport

_DETAILS = ("product", "author", "date")
# Reviews that were edited between two joined exports share an id.
_LEAST_DISTINCT = 0.5


def find_id_column(reading: ParseReport, cells: pd.DataFrame, named: Column | None) -> str | None:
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
        and _tells_apart(cells, column, reading)
    ]
    return min(candidates, key=lambda c: ("reply" in ideas(c), -len(ideas(c))), default=None)


def own_ids(reading: ParseReport, cells: pd.DataFrame, named: Column | None) -> pd.Series:
    """Each record's id in the column that `find_id_column` gives, or "" if there is none."""
    column = find_id_column(reading, cells, named)
    return pd.Series("", cells.index) if column is None else cells[column].str.strip()


def review_ids(reviews: pd.DataFrame) -> pd.Series:
    """Each review's own `id` or, where that is "", a digest of its content and details."""
    digests = _digests(reviews, _DETAILS).map("{:016x}".format).astype("str")
    return reviews["id"].where(reviews["id"] != "", digests)


def repeated_records(reviews: pd.DataFrame) -> pd.Series:
    """A group number for the reviews that are one record, exported more than once.

    They agree in text, rating and every detail, and in something that can't agree by chance: the
    `id`, or else an author and a time of day.
    """
    content = _digests(reviews, _DETAILS)
    ids = reviews["id"]
    shared = ids[(ids != "") & ids.duplicated(keep=False)]
    # Files that each number their own rows share ids between unrelated reviews.
    if (content[shared.index].groupby(shared).nunique() > 1).mean() > 0.5:
        ids = pd.Series("", ids.index)
    timed = reviews["date"].notna() & (reviews["date"] != reviews["date"].dt.normalize())
    known = (ids != "") | (timed & (reviews["author"] != ""))
    groups = content[known].groupby([ids[known], content[known]]).ngroup()
    return groups[groups.duplicated(keep=False)]


def match_reviews(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.Series:
    """For each earlier review that is still there unchanged, its index among the `later` ones.

    Reviews with two different ids are never one, unless the ids only number each export's rows.
    Without ids, the content decides with the product, author and date, as far as both have those.
    """
    own_old, own_new = earlier["id"] != "", later["id"] != ""
    by_id = _pair(earlier["id"][own_old], later["id"][own_new])
    details = [c for c in _DETAILS if _filled(earlier[c]) and _filled(later[c])]
    old, new = _digests(earlier, details), _digests(later, details)
    before, after = earlier.loc[by_id.index], later.loc[by_id.to_numpy()]
    same_text = copy_hashes(before["text"]) == copy_hashes(after["text"])
    if same_text.sum() < len(by_id) / 2 or _were_renumbered(by_id[~same_text], old, new):
        return _pair(old, new)
    found = by_id[same_text & (before["rating"].to_numpy() == after["rating"].to_numpy())]
    old, new = old.drop(by_id.index), new.drop(by_id.to_numpy())
    found = pd.concat([found, _pair(old[~own_old], new)])
    new = new.drop(found.to_numpy(), errors="ignore")
    return pd.concat([found, _pair(old[own_old], new[~own_new])])


def _were_renumbered(changed: pd.Series, old: pd.Series, new: pd.Series) -> bool:
    """Whether the ids that have another text now were mostly handed on, and not edited.

    An id was handed on if one of its two reviews is in both exports, under different ids.
    """
    kept = _pair(old, new)
    moved = changed.index.isin(kept.index) | changed.isin(kept).to_numpy()
    return bool(moved.sum() > len(changed) / 2)


def _tells_apart(cells: pd.DataFrame, column: str, reading: ParseReport) -> bool:
    """Whether most reviews have a value of their own. A row that is repeated counts once."""
    content = [str(name) for name in (*reading.text_columns, reading.rating_column)]
    distinct = (~cells.duplicated([column, *content])).sum()
    return cells[column].nunique() > _LEAST_DISTINCT * distinct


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

"""Plans what a cleaned copy changes, makes those changes in a typed table, and logs each."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import KINDS, kind_named
from starlint.core.findings.mismatches import NEUTRAL_MISMATCH
from starlint.core.findings.personal_data import PERSONAL_DATA
from starlint.core.reviews import ParseReport, Scale
from starlint.core.reviews.names import fold
from starlint.core.reviews.ratings import COUNTING, rating_span, spell
from starlint.core.verdicts.log import CONFIRMED, MISMATCH, RIGHT

from .cells import field_values, is_within, retyped, values_of, with_field
from .formats import CUT, ESCAPE, Altered
from .personal_data import masked_table

DROP, RELABEL, MASK = "drop", "relabel", "mask"
Trusted = bool | str | Iterable[str] | None
LOG_COLUMNS = ["file", "row", "action", "kind", "rating", "new_rating", "basis", "reason", "column"]
_WHY_ALTERED = {
    ESCAPE: "Got an apostrophe in front, as a spreadsheet could take it for a formula.",
    CUT: "Cut to fit an Excel cell.",
}


@dataclass(frozen=True)
class Cleaning:
    drop: tuple[str, ...] = ()
    """The kinds whose findings are dropped without a verdict."""
    relabel: bool | tuple[str, ...] | None = None
    """None corrects the confirmed ratings, True the other suspects too, and False none.

    With the neutral mismatches among them, it names the kinds that need no verdict.
    """
    mask: bool | None = None
    """The same, for personal data."""

    @classmethod
    def of(cls, drop: str | Iterable[str] | None, relabel: Trusted, mask: Trusted) -> Self:
        """`relabel` and `mask` may also name their kind, as `drop` does."""
        kinds = tuple(kind_named(name).name for name in _names(drop))
        named = [] if relabel is None or isinstance(relabel, bool) else _names(relabel)
        masks = _trusted(MASK, mask, PERSONAL_DATA.name)
        if NEUTRAL_MISMATCH.name not in named:
            return cls(kinds, _trusted(RELABEL, named or relabel, MISMATCH), masks)
        _trusted(RELABEL, set(named) - {NEUTRAL_MISMATCH.name}, MISMATCH)
        return cls(kinds, tuple(named), masks)


def _names(given: str | Iterable[str] | None) -> list[str]:
    if isinstance(given, bool):
        raise StarlintError(f"Name the kinds to drop. Choose from {', '.join(KINDS)}.")
    return (
        [given] if isinstance(given, str) else list(dict.fromkeys(() if given is None else given))
    )


def _trusted(action: str, given: Trusted, kind: str) -> bool | None:
    if given is None or isinstance(given, bool):
        return given
    if set(names := _names(given)) - {kind}:
        raise StarlintError(f"{action} takes True, False or {kind!r}. Other kinds can be dropped.")
    return bool(names) or None


def plan_changes(
    cleaning: Cleaning,
    findings: pd.DataFrame,
    verdicts: Mapping[str, pd.DataFrame],
    suggested: pd.Series,
    read_texts: Callable[[], pd.DataFrame],
) -> pd.DataFrame:
    """A line for each change to a `review`: `action`, `kind`, new `rating`, `basis` and `reason`.

    A finding that a person has called a false alarm is never acted on.

    Args:
        cleaning: What is acted on without a verdict.
        findings: The `review`, `kind`, `group` and `reason` of each finding.
        verdicts: For each kind, the current verdicts by review.
        suggested: The suggested ratings, by review.
        read_texts: Gives each review's `text` and `split`. It is called only to drop copies.
    """
    findings = findings.set_index("review").rename_axis(None)
    trusted = {*cleaning.drop}
    trusted |= {MISMATCH} if cleaning.relabel is True else {*(cleaning.relabel or ())}
    trusted |= {PERSONAL_DATA.name} if cleaning.mask else set()
    mends: dict[str, tuple[str, object]]
    mends = dict.fromkeys([MISMATCH, NEUTRAL_MISMATCH.name], (RELABEL, cleaning.relabel))
    mends[PERSONAL_DATA.name] = MASK, cleaning.mask
    changes: list[pd.DataFrame] = []
    dropped = pd.Index([], dtype=int)
    # Kinds that spare a copy come last, so that they spare one that nothing else drops.
    for kind in sorted(KINDS.values(), key=lambda kind: kind.spare is not None):
        action, wanted = (
            (DROP, None) if kind.name in cleaning.drop else mends.get(kind.name, (DROP, None))
        )
        found = findings[findings["kind"] == kind.name]
        lines = _confirmed(verdicts[kind.name], found["reason"])
        if kind.name in trusted:
            unsettled = _unsettled(found, verdicts[kind.name])
            if kind.name == MISMATCH:
                unsettled["rating"] = suggested.reindex(unsettled.index)
            lines = pd.concat([lines, unsettled])
        if kind is NEUTRAL_MISMATCH:
            lines = lines.assign(rating=suggested.reindex(lines.index))
        if kind.spare and len(lines):
            members = found[["group"]].drop(dropped, errors="ignore").join(read_texts())
            members["dropping"] = members.index.isin(lines.index)
            lines = lines.drop(kind.spare(members))
        if wanted is not False:
            changes.append(lines.assign(action=action, kind=kind.name))
            dropped = dropped.union(lines.index) if action == DROP else dropped
    log = pd.concat(changes).rename_axis("review").reset_index()
    log = log[(log["action"] == DROP) | ~log["review"].isin(dropped)]
    log = log[(log["action"] != RELABEL) | ~log.duplicated(["review", "action"])]
    log["rating"] = log["rating"].where(log["action"] == RELABEL)
    log = log.sort_values("review", kind="stable", ignore_index=True)
    return log[["review", "action", "kind", "rating", "basis", "reason"]]


def confirmed_corrections(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The plan that only corrects confirmed mismatches, from the current `verdicts` on those."""
    lines = _confirmed(verdicts, pd.Series(dtype="str"))
    lines = lines.dropna(subset="rating").sort_index().assign(action=RELABEL, kind=MISMATCH)
    return lines.rename_axis("review").reset_index()


def _confirmed(verdicts: pd.DataFrame, reasons: pd.Series) -> pd.DataFrame:
    confirmed = verdicts[verdicts["verdict"].isin([MISMATCH, CONFIRMED])]
    reason = "Confirmed by " + confirmed["who"] + ". " + reasons.reindex(confirmed.index).fillna("")
    return pd.DataFrame(
        {"rating": confirmed["corrected_rating"], "basis": "verdict", "reason": reason.str.strip()}
    )


def _unsettled(found: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    settled = verdicts.index[verdicts["verdict"].isin([MISMATCH, CONFIRMED, RIGHT])]
    return found[["reason"]].drop(settled, errors="ignore").assign(basis="trust")


def describe(changes: pd.DataFrame) -> str:
    """A sentence on what `plan_changes` gave, or on a cleaning's log, which names columns."""
    done = {DROP: "dropped", RELABEL: "relabelled", MASK: "masked"}
    changes = changes[changes["action"].isin(done)]
    if changes.empty:
        return "Nothing changes: no finding is confirmed, or taken on trust."
    changes = changes.assign(review=changes.get("review", changes.index))
    counts = changes.groupby("action")["review"].nunique()
    listed = ", ".join(f"{counts.get(action, 0):,} {word}" for action, word in done.items())
    unread = changes.loc[changes["basis"] == "trust", "review"].nunique()
    sentence = f"Reviews: {listed}. Without a person's verdict: {unread:,}."
    if "column" in changes and MASK in counts:
        cells = changes.loc[changes["action"] == MASK, "column"].value_counts()
        columns = ", ".join(f'"{column}" ({count:,})' for column, count in cells.items())
        sentence += f" Cells masked in {columns}."
    return sentence


class Cleaned(NamedTuple):
    """A cleaned copy of a table, and what changed in it."""

    frame: pd.DataFrame
    log: pd.DataFrame
    """A line for each change and each reason for it, on the index of the table before."""


def clean_table(
    table: pd.DataFrame,
    records: pd.DataFrame,
    reading: ParseReport,
    changes: pd.DataFrame,
    false_alarms: Collection[int] | None = None,
) -> Cleaned:
    """A copy of a table with the planned changes. Rows that were not audited stay.

    Args:
        table: The user's typed table, with a row for each of the `records`.
        records: The `file`, `row` and `rating` of each, and the rating's `cell` as text.
        reading: How the table was read.
        changes: What `plan_changes` gives.
        false_alarms: If given, every column is masked, except the texts of these reviews.
    """
    dropped = changes.loc[changes["action"] == DROP, "review"]
    ratings = changes[changes["action"] == RELABEL].set_index("review")["rating"].dropna()
    given = field_values(table, reading.rating_column)
    labels = own_ratings(ratings, given, records, reading.scale)
    frame = with_field(table, reading.rating_column, labels.to_dict())

    planned = changes[changes["action"] == MASK]
    everywhere = false_alarms is not None
    texts = pd.Index(planned["review"])
    if false_alarms is not None:
        texts = records.index.difference(list(false_alarms))
    masks = pd.DataFrame({"review": [], "column": []})
    if len(texts) or everywhere:
        frame, cells = masked_table(frame, reading, texts, everywhere)
        masks = pd.DataFrame(cells, columns=["review", "column"])
    masks = _mask_lines(masks[~masks["review"].isin(dropped)], planned, reading)

    log = pd.concat([changes[changes["action"] != MASK], masks]).astype({"review": int})
    log = log.sort_values("review", kind="stable", ignore_index=True)
    relabelled = log["action"] == RELABEL
    log = log.join(records[["file", "row"]], on="review").assign(
        rating=given.iloc[log["review"]].array,
        new_rating=labels.reindex(log["review"]).set_axis(log.index).where(relabelled),
        column=log["column"].mask(relabelled, str(reading.rating_column)).astype("str").fillna(""),
    )
    kept = ~np.isin(np.arange(len(table)), dropped)
    return Cleaned(frame[kept], log[LOG_COLUMNS].set_axis(table.index[log["review"]]))


def _mask_lines(cells: pd.DataFrame, planned: pd.DataFrame, reading: ParseReport) -> pd.DataFrame:
    """A line of the log for each masked cell. One of a review's text has its finding's reason."""
    cells = cells.astype({"review": int, "column": object})
    in_text = cells["column"].isin(
        [name for name in cells["column"].unique() if is_within(name, reading.text_columns)]
    )
    found = planned.set_index("review").reindex(cells["review"]).set_axis(cells.index)
    return cells.assign(
        action=MASK,
        kind=PERSONAL_DATA.name,
        basis=found["basis"].where(in_text).fillna("trust"),
        reason=found["reason"]
        .where(in_text)
        .fillna("An e-mail address, a phone or a card number."),
    )


def with_altered(
    cleaned: Cleaned, altered: Sequence[Altered], records: pd.DataFrame
) -> pd.DataFrame:
    """The log, with a line for each cell that the file's format `altered`.

    The table that was cleaned must have had the index of `records`.
    """
    lines = pd.DataFrame(altered, columns=Altered._fields)
    places = records.loc[cleaned.frame.index[lines["row"].astype(int)], ["file", "row"]]
    lines = places.assign(action=lines["action"].array, column=lines["column"].array)
    lines["reason"] = lines["action"].map(_WHY_ALTERED)
    log = cleaned.log.astype({"rating": object})
    return pd.concat([log, lines]).sort_index(kind="stable")


def own_ratings(
    ratings: pd.Series, given: pd.Series, records: pd.DataFrame, scale: Scale
) -> pd.Series:
    """Ratings, which are by review, as values of the user's column `given`."""
    cells, olds = rating_cells(ratings, records, scale), values_of(given.iloc[ratings.index])
    return pd.Series(list(map(retyped, cells.tolist(), olds)), ratings.index, object)


def rating_cells(ratings: pd.Series, records: pd.DataFrame, scale: Scale) -> pd.Series:
    """Ratings, which are by review, each as text in the manner of its file and its old cell."""
    cells = records["cell"].str.strip()
    seen = records[["file", "rating"]].assign(cell=cells).value_counts().index
    usual: dict[tuple[str, float], str] = {}
    for file, rating, cell in seen[::-1]:  # the commonest comes last
        usual[file, rating] = cell[slice(*rating_span(cell))]
    bare_stars = not any("☆" in cell for cell in usual.values())

    @cache
    def written(file: str, cell: str, rating: float) -> str:
        start, end = rating_span(cell)
        old = cell[start:end].strip()
        new = usual.get((file, rating)) or respelled(rating, old, scale).rstrip("☆" * bare_stars)
        return cell[:start] + cell[start:end].replace(old, new) + cell[end:]

    files, olds = (records[name].loc[ratings.index].tolist() for name in ("file", "cell"))
    return pd.Series(list(map(written, files, olds, ratings)), ratings.index, "str")


def respelled(rating: float, cell: str, scale: Scale) -> str:
    """A rating that the file never uses, in the manner of `cell` if that reads back rightly."""

    def number(old: re.Match[str]) -> str:
        mark, decimals = old[1] or ".", len(old[2] or "")
        return (f"{rating:.{decimals}f}" if decimals else f"{rating:g}").replace(".", mark)

    if cell in ("True", "False"):
        return str(rating > scale.low)
    first = cell.split()[0]
    counting = next((words for words in COUNTING if fold(first) in words), None)
    if star := re.match(r"\s*([★⭐*])", cell):
        empty = int(scale.high - rating) if star[1] == "★" else 0
        text = star[1] * int(rating) + "½" * (rating % 1 == 0.5) + "☆" * empty
    elif counting and rating in range(1, 6):
        case = str.upper if first.isupper() else str.title if first.istitle() else str.lower
        text = cell.replace(first, case(counting[int(rating) - 1]), 1)
    else:
        text = re.sub(r"[-+]?\d+(?:([.,])(\d+))?", number, cell, count=1)
    # Words after the number, as in "5 - Excellent", belong to the old rating.
    text = re.sub(r"(?<=\d) ?[-–:=(] ?(?!star)[^\W\d].*", "", text)
    text = re.sub(r"(?i)^(\w+ star)s?$", r"\1" + "s" * (rating != 1), text)
    return text if spell(text).value == rating and not scale.labels else scale.name(rating)

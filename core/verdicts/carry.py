"""Following an earlier audit: its verdicts, causes and sample, carried to the same reviews here."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import Scale
from starlint.core.reviews.ids import match_reviews, own_ids
from starlint.core.store.database import STANDING, appending, begin_action, now, person, select
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import scale_ends

from .estimate import drawn_sample, estimate_rate, tally
from .log import USUAL_CAUSES, append, offer_causes, offered_causes, whole_log
from .sample import STRATA, EarlierSample, earlier_sample, sample_design

_PAIR = ["review", "who", "kind"]
_UNDO_CARRIES = f"INSERT INTO undos SELECT action, ? FROM carries WHERE {STANDING}"


@dataclass(frozen=True)
class Carry:
    earlier: Path
    undone: bool
    reviews: int
    """How many of this audit's reviews an earlier export had too."""
    with_verdicts: int
    """How many of those brought a verdict."""


def check_can_follow(ours: Scale, earlier: AuditFolder) -> None:
    """Refuses an `earlier` audit whose scale is not `ours`."""
    theirs = earlier.reading.scale
    if (ours.low, ours.high) != (theirs.low, theirs.high):
        raise StarlintError(
            f"This export is rated {scale_ends(ours)}, and the audit in {earlier.path} "
            f"{scale_ends(theirs)}. Set the same scale, or audit this export by itself."
        )


def follow(audit: AuditFolder, earlier: AuditFolder) -> None:
    """Carries over, as one action, what people did in `earlier` and in the audits that it follows.

    A verdict given here is never replaced. If a carry from `earlier` stands, nothing happens; one
    from another audit is undone. `sample.top_up_sample` completes the sample once there are scores.
    """
    check_can_follow(audit.reading.scale, earlier)
    last = last_carry(audit)
    if last and not last.undone and last.earlier == earlier.path:
        return
    reviews, verdicts = _gather(audit, earlier)
    noted = json.dumps(asdict(_note_sample(earlier, shares_reviews=len(reviews) > 0)))
    with appending(audit) as database:
        database.execute(_UNDO_CARRIES, (now(),))
        action = begin_action(database)
        assert action
        here = database.execute(f"SELECT review, person(who), kind FROM verdicts WHERE {STANDING}")
        given = verdicts.assign(who=verdicts["who"].map(person)).set_index(_PAIR).index
        append(database, action, verdicts[~given.isin(set(here))])
        carry = (action, str(earlier.path), noted, now())
        database.execute("INSERT INTO carries VALUES (?, ?, ?, ?)", carry)
        database.executemany(
            f"INSERT INTO carried_reviews VALUES ({action}, ?, ?, ?, ?)",
            reviews.sort_index().itertuples(),  # SQLite stores NaN as NULL.
        )
    if offered_causes(audit) == list(USUAL_CAUSES) != offered_causes(earlier):
        offer_causes(audit, offered_causes(earlier))


def undo_carry(audit: AuditFolder) -> int:
    """Takes back the carried verdicts and the sample built on them, and counts their reviews."""
    carry = last_carry(audit)
    if carry is None or carry.undone:
        return 0
    with appending(audit) as database:
        database.execute(_UNDO_CARRIES, (now(),))
    return carry.with_verdicts


def last_carry(audit: AuditFolder) -> Carry | None:
    """The latest carry, even if it was undone. None if the audit never followed another."""
    found = select(
        audit,
        f"SELECT earlier, NOT {STANDING}, "
        "(SELECT count(*) FROM carried_reviews WHERE action = carries.action), "
        "(SELECT count(DISTINCT review) FROM verdicts WHERE action = carries.action) "
        "FROM carries ORDER BY action DESC LIMIT 1",
    )
    if found.empty:
        return None
    earlier, undone, reviews, with_verdicts = found.iloc[0]
    return Carry(Path(earlier), bool(undone), int(reviews), int(with_verdicts))


def seen_before(audit: AuditFolder) -> pd.Index:
    """The reviews that an earlier export had too."""
    seen = select(audit, f"SELECT DISTINCT review FROM carried_reviews WHERE {STANDING}")
    return pd.Index(seen["review"], dtype=int)


def identified_reviews(audit: AuditFolder, some: pd.Index | None = None) -> pd.DataFrame:
    """The audited reviews, or `some` records, with the export's own `id` for each, or ""."""
    reviews = audit.reviews() if some is None else audit.records().loc[some]
    return reviews.assign(
        id=own_ids(audit.reading, audit.original(), audit.id_column)[reviews.index]
    )


def _gather(audit: AuditFolder, earlier: AuditFolder) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `sample_design` of the reviews seen before, and their verdicts, under this audit's index.

    Each review is taken from the latest audit that had it.
    """
    unseen, designs, logs, strata = identified_reviews(audit), [], [], 0
    for source in _lineage(earlier, {audit.path}):
        matches = match_reviews(identified_reviews(source), unseen)
        unseen = unseen.drop(matches.to_numpy())
        design = sample_design(source)
        found = design.reindex(matches.index).set_axis(matches.to_numpy())
        designs.append(
            found.assign(stratum=found["stratum"] + strata, planned=found["planned"].eq(1))
        )
        if len(design):
            strata += len(STRATA) * (design["stratum"].max() // len(STRATA) + 1)
        log = whole_log(source)
        log = log[log["undone"].isna() & log["review"].isin(matches.index)]
        logs.append(log.assign(review=matches.loc[log["review"]].to_numpy()))
    return pd.concat(designs), pd.concat(logs).replace({"source": {"triage": "carried"}})


def _lineage(audit: AuditFolder, visited: set[Path]) -> Iterator[AuditFolder]:
    """The audit, then those that it follows, as far back as they can still be opened."""
    yield audit
    carry = last_carry(audit)
    if carry and not carry.undone and carry.earlier not in visited:
        with suppress(StarlintError):
            yield from _lineage(AuditFolder(carry.earlier), visited | {audit.path})


def _note_sample(earlier: AuditFolder, shares_reviews: bool) -> EarlierSample:
    sample, before = drawn_sample(earlier), earlier_sample(earlier)[1]
    share = len(sample) / earlier.reading.usable_rows or before.share
    if shares_reviews or estimate_rate(earlier) is None:
        return EarlierSample(share)
    return EarlierSample(share, before.tallies + tally(sample).to_numpy(int).tolist())

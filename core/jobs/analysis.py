"""Reads the tables behind an audit's answers from its folder."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from starlint.core.analysis import replies
from starlint.core.analysis.groups import usual_groupings
from starlint.core.analysis.reviews import review_table
from starlint.core.analysis.summary import Analysis
from starlint.core.analysis.themes import describe_themes
from starlint.core.analysis.timeline import Timeline
from starlint.core.analysis.urgency import REASONS
from starlint.core.reviews.names import shown
from starlint.core.store.attacks import attack_outcomes
from starlint.core.store.folder import AuditFolder
from starlint.core.store.masked import masked_notes, masked_original, with_masks
from starlint.core.store.repeats import repeated_rows
from starlint.core.store.results import REPLY_REASONS
from starlint.core.verdicts import log
from starlint.core.verdicts.estimate import drawn_sample, estimate_rate
from starlint.core.verdicts.log import MISMATCH, current_verdicts
from starlint.core.verdicts.sample import sample_design
from starlint.core.verdicts.themes import load_themes, themes_version

from .incidents import load_timeline

Load = Callable[..., Any]
"""`load(read, *arguments)` gives `read(store, *arguments)`, perhaps from memory."""


def load_analysis(store: AuditFolder, load: Load) -> Analysis:
    """The analysis of an audit that has a queue, with the verdicts of now."""
    queue, estimate = load(AuditFolder.shown_queue), estimate_rate(store)
    usual = tuple(usual_groupings(store.reading, store.manifest.by))
    reviews = review_table(with_masks(store, queue), current_verdicts(store), store.scale)
    timeline = kept_timeline(store, load)
    answering = reviews.assign(text=""), timeline.themes, load(replied_reviews)
    return Analysis(
        reading=store.reading,
        scale=store.scale,
        summary=store.summary() or {},
        notes=masked_notes(store),
        reviews=reviews,
        themes=load(_theme_table, themes_version(store), queue=queue),
        theme_members=timeline.themes,
        outcomes=load(attack_outcomes),
        estimate=estimate,
        sample=_read_sample(store) if estimate else None,
        timeline=timeline,
        records=load(_rated_records),
        labels=load(_usual_labels, usual),
        waiting=load_reply_queue(store, *answering).query("not answered"),
    )


def kept_timeline(store: AuditFolder, load: Load) -> Timeline:
    """Its search takes seconds, so it is kept until a result or an edit changes the themes."""
    timeline: Timeline = load(_timeline, themes_version(store), queue=load(AuditFolder.shown_queue))
    return timeline


def _timeline(store: AuditFolder, version: object, queue: pd.DataFrame) -> Timeline:
    return load_timeline(store, queue)


def _theme_table(store: AuditFolder, version: object, queue: pd.DataFrame) -> pd.DataFrame:
    return describe_themes(load_themes(store, queue), queue)


def _rated_records(store: AuditFolder) -> pd.DataFrame:
    return with_masks(store, store.records(["rating", "product"]))


def _usual_labels(store: AuditFolder, groupings: tuple[str, ...]) -> dict[str, pd.Series]:
    return {by: group_labels(store, by) for by in groupings}


def group_labels(store: AuditFolder, by: str) -> pd.Series:
    """Each record's group, with personal data masked; "" for none."""
    reading, names = store.reading, [shown(column) for column in store.reading.columns]
    column = reading.columns[names.index(by)] if by in names else reading.date_column
    if column == reading.date_column:
        months = store.records(["date"])["date"].dt.to_period("M")
        return months.astype("category").cat.rename_categories(str).astype("str").fillna("")
    if column == reading.product_column:
        return with_masks(store, store.records(["product"]))["product"]
    return masked_original(store, str(column))


def _read_sample(store: AuditFolder) -> pd.DataFrame:
    read = drawn_sample(store)["verdict"]
    return sample_design(store).assign(mismatch=(read[read != ""] == MISMATCH).astype(float))


def load_reply_queue(
    store: AuditFolder, reviews: pd.DataFrame, theme_members: pd.DataFrame, replied: pd.Index
) -> pd.DataFrame:
    """The `reply_queue`, which says what the arguments are."""
    probabilities = store.results.find(REPLY_REASONS)
    if probabilities is None:
        probabilities = pd.DataFrame(index=reviews.index[:0], columns=REASONS, dtype=float)
    repeats = repeated_rows(store)
    reviews = reviews[~reviews.index.isin(repeats.index)]
    probabilities = probabilities[~probabilities.index.isin(repeats.index)]
    # A review is answered once for the whole team, so the last mark counts, whoever made it.
    marks = log.standing_verdicts(store, kind=log.REPLY).drop_duplicates("review", keep="last")
    done = pd.Index(marks.loc[marks["verdict"] == log.DONE, "review"])
    # A later export of the same review may be the one that has the reply.
    replied = replied.union(repeats[repeats.index.isin(replied)].unique())
    return replies.reply_queue(reviews, theme_members, probabilities, replied, done)


def replied_reviews(store: AuditFolder) -> pd.Index:
    """The reviews that have a reply in the export."""
    if not (columns := replies.reply_columns(store.reading)):
        return pd.Index([], int)
    return replies.answered_reviews(store.original(columns), store.records(["date"])["date"])

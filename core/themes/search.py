"""Finds a file's themes and counts them: reviews and an encoder in, a list and its lines out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from starlint.core.progress import Progress, no_progress

from .counting import DOUBT, ThemeCounter
from .edits import in_order
from .keywords import GENERAL, Keywords, find_brands, find_keywords
from .linear import summing, unit
from .names import Namer
from .quotes import with_quotes
from .reading import PassageReader, Passages
from .theme import (
    COMPLAINT,
    FOUND,
    KINDS,
    LINE_TYPES,
    NEW,
    SPECIFIC,
    VAGUE,
    WISHES,
    Embed,
    Judge,
    Theme,
)
from .wishes import SURE_WISH, WISH_THEME, wish_lines

MOST_THEMES = 16
MOST_PARTS = 5
JOINS = 0.15
"""The cosine from which a rare keyword joins a theme, while there are over `MOST_GROUPS`."""
SAME_THEME = 0.35
"""The cosine from which two groups of keywords are one theme in any case."""
MOST_GROUPS = 18
"""Rare keywords join others until this many groups are left, of which the weakest are dropped."""
_MANY = 1000  # passages; with fewer, a cosine as low as `JOINS` is chance
SAME_PART = 0.6
"""The cosine from which they are one part, as "order" and "ordered" are."""
_LEAST_REVIEWS = 6  # for a theme
_LEAST_SHARE = 0.01  # of the reviews with a passage of its kind, for a theme
_ROOM_FOR_NEW = 3  # themes may be proposed even beside a full list
_COVERED = 0.5  # of a keyword's passages; with more in a known theme, it proposes no new one
_REPEATED = 0.9  # of a group's passages; with more in stronger themes, it is no theme of its own
_LEARNT_CHARACTERS = 800_000  # about 20,000 passages, unless the encoder may read more
_CHARACTERS_PER_TOKEN = 4
_REVIEWS_AT_ONCE = 10_000
_MOST_QUOTED = 100_000  # reviews keep their passages, which would be half of a line's memory
_MOST_SUBJECTS = 50_000  # reviews; a map shows no more


@dataclass(frozen=True)
class Search:
    """What a search found.

    Attributes:
        themes: The known ones, and those that it proposes.
        lines: With the `LINE_TYPES`, but `theme` and `part` are categories.
        subjects: For the first reviews and the suspects, a unit vector of what each is about.
    """

    themes: list[Theme]
    lines: pd.DataFrame
    subjects: pd.DataFrame


def search_themes(
    reviews: pd.DataFrame,
    embed: Embed,
    budget: int,
    known: Sequence[Theme] = (),
    propose: bool = True,
    judge: Judge | None = None,
    progress: Progress = no_progress,
) -> Search:
    """Learns the themes from the first `reviews`, and counts them in all.

    Args:
        reviews: In random order, with each `text`, its `lean` from -1 for a complaint to 1 for
            praise, and whether it is a `complaint` and a `suspect`.
        embed: The sentence encoder.
        budget: How many tokens the encoder may read.
        known: Themes to keep.
        propose: Whether to add themes for what the `known` ones leave over.
        judge: Reads the quotes, if there is one.
        progress: Is told the share of the reviews that are counted.
    """
    characters = max(_LEARNT_CHARACTERS, _CHARACTERS_PER_TOKEN * budget)
    learnt = int((reviews["text"].str.len().cumsum() <= characters).sum()) + 1
    reader = PassageReader(reviews.iloc[:learnt], embed, budget)
    brands, counters = find_brands(reader.sample), {}
    wishes = [theme for theme in known if theme.key == WISHES]
    if propose and not wishes and _has_wishes(reader.sample.of_kind(COMPLAINT)):
        wishes = [replace(WISH_THEME, origin=NEW if known else FOUND)]
    themes = [*wishes]
    for kind in KINDS:
        passages = reader.sample.of_kind(kind)
        listed = [theme for theme in known if theme.kind == kind and theme.key != WISHES]
        if len(passages.texts):
            if propose:
                most = MOST_THEMES - sum(theme.kind == kind for theme in wishes)
                listed = _completed(reader, passages, brands, kind, listed, most)
            if listed:
                counters[kind] = ThemeCounter(reader, passages, listed)
        themes += listed

    labels = {
        "theme": [SPECIFIC, VAGUE, *(theme.key for theme in themes)],
        "part": ["", *(part for theme in themes for part in theme.parts)],
    }
    compact = {column: pd.CategoricalDtype(sorted(set(each))) for column, each in labels.items()}
    lines, subjects = [], []
    for start in (0, *range(learnt, len(reviews), _REVIEWS_AT_ONCE)):
        some = reviews.iloc[start : start + _REVIEWS_AT_ONCE if start else learnt]
        passages = reader.read(some) if start else reader.sample
        generality = (passages.vectors @ reader.general.T).max(axis=1)
        own = [
            counter.lines(passages.of_kind(kind, DOUBT), kind) for kind, counter in counters.items()
        ]
        own += [wish_lines(passages.texts, passages.wishes) for _ in wishes]
        found = pd.concat([*own, _complaints(some, passages, generality)]).astype(compact)
        found = found if start else with_quotes(found, themes, reader, judge)
        lines.append(found if start < _MOST_QUOTED else found.assign(passage=""))
        about = _subjects(passages, generality)
        subjects.append(about[(start < _MOST_SUBJECTS) | some["suspect"][about.index]])
        progress((start + len(some)) / len(reviews))
    return Search(themes, in_order(pd.concat(lines)).reset_index(drop=True), pd.concat(subjects))


def _least_reviews(passages: Passages) -> float:
    return max(_LEAST_REVIEWS, _LEAST_SHARE * passages.texts.index.nunique())


def _has_wishes(complaints: Passages) -> bool:
    sure = complaints.texts.index[complaints.wishes >= SURE_WISH]
    return sure.nunique() >= _least_reviews(complaints)


def _completed(
    reader: PassageReader,
    passages: Passages,
    brands: set[str],
    kind: str,
    known: list[Theme],
    most: int,
) -> list[Theme]:
    """The `known` themes, with parts for those without, and up to `most` with what is left."""
    keywords, namer = find_keywords(reader, passages, brands), Namer(reader, passages, brands)
    held = ThemeCounter(reader, passages, known).themed(passages) if known else {}

    def within(members: np.ndarray) -> np.ndarray:
        return keywords.uses[members].sum(axis=0) > _COVERED * keywords.uses.sum(axis=0)

    themes = [
        theme
        if theme.keywords or theme.parts
        else replace(theme, parts=_parts(keywords[within(held[theme.key])], namer))
        for theme in known
    ]
    left = keywords[~within(np.any(list(held.values()), axis=0))] if known else keywords
    vectors, reviews = unit(passages.vectors - passages.origin), passages.texts.index
    # The length of a sum grows with the number of passages, and with how alike they are.
    groups = sorted(
        left.grouped(SAME_THEME, JOINS if len(reviews) >= _MANY else None, MOST_GROUPS),
        key=lambda group: -np.linalg.norm(vectors[group.passages].sum(axis=0)),
    )
    least = _least_reviews(passages)
    taken = np.zeros(len(reviews), bool)
    for group in groups:
        if len(themes) >= max(most, len(known) + _ROOM_FOR_NEW):
            break
        if reviews[group.passages].nunique() < least or taken[group.passages].mean() > _REPEATED:
            continue
        if name := namer.theme(group, _split(group), {theme.name for theme in themes}):
            taken |= group.passages
            meaning = {"keywords": group.words.tolist(), "parts": _parts(group, namer)}
            themes.append(Theme.new(kind, name, NEW if known else FOUND, **meaning))
    return themes


def _split(group: Keywords) -> list[Keywords]:
    return group.grouped(SAME_PART)


def _parts(group: Keywords, namer: Namer) -> dict[str, list[str]]:
    """The keywords of the largest parts, by name. A theme that is all of a piece has none."""
    parts: dict[str, list[str]] = {}
    for part in _split(group)[:MOST_PARTS]:
        if name := namer.part(part, group, set(parts)):
            parts[name] = part.words.tolist()
    return parts if len(parts) > 1 else {}


def _complaints(reviews: pd.DataFrame, passages: Passages, generality: np.ndarray) -> pd.DataFrame:
    """A `SPECIFIC` or a `VAGUE` line for each complaint."""
    naming = passages.texts.index[(passages.tones > 0) & (generality < GENERAL)]
    complaints = reviews.index[reviews["complaint"]]
    theme = np.where(complaints.isin(naming), SPECIFIC, VAGUE)
    lines = {"review": complaints, "theme": theme, "part": "", "passage": ""}
    return pd.DataFrame(lines).assign(score=1, closeness=0).astype(LINE_TYPES)


def _subjects(passages: Passages, generality: np.ndarray) -> pd.DataFrame:
    """Each review's mean vector, in which general remarks count for little."""
    places, reviews = pd.factorize(passages.texts.index)
    weights = np.clip(1 - generality, 0.01, 1) ** 2
    sums = summing(places) @ (passages.vectors * weights[:, None])
    return pd.DataFrame(unit(sums).astype(np.float16), reviews)

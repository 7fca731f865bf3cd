"""Scores every passage against every theme, by a model that learns from the theme's members.

The first members are the passages that have one of the theme's keywords or, for a theme that a
person described, those that mean much the same. The model then takes in other wordings.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from .clauses import passages_of
from .linear import ridge, summing, unit
from .reading import PassageReader, Passages
from .theme import COMPLAINT, GIVEN, LEAST_SCORE, LINE_TYPES, Theme

PASSAGES_PER_PENALTY = 120
"""A strong penalty, so that the model learns what the members share and not the members."""
BELONGS = 0.36
"""Of the first members' mean prediction. A passage with more is a member, which is a score of 1."""
_LEAST_COSINE = 0.01  # so that every first member stays one
_MOST_GROWTH = 1.6  # times its first members; past that, a small theme only takes in noise
_ALONE = 0.35  # of a keyword's passages must have no other of its theme, for it to bring members
DOUBT = 0.5
"""By how much a passage's tone, in log-odds, may lie on the other side for it still to count."""
_TONE_WEIGHTS = ((-DOUBT, 4), (0.4, 1.1))  # a passage of doubtful tone must show its subject well
_SURE_TONE = 3  # log-odds, at which a passage makes half as good a quote as the surest
POOLING = 3
"""A review's score is this norm of its passages' scores, so that two hints make a member."""
_FITS_BELONGS = 0.45  # the same for a described theme, whose first members are less sure
_NAME_WEIGHT = 0.5  # beside the name and description together, which stray into general words
FITS_IN_A_LIST = 0.28
"""What a passage needs to fit a description, if it must also fit no other one better."""
_FITS_ALONE = 0.4  # and what it needs if not
_MENTIONED = 0.35  # the encoder's cosine with some passage; a description with less fits none
WORDING = 1.5
"""The weight of a description's own words, beside its meaning."""


class ThemeCounter:
    """Counts `themes` of one kind, having learnt them from the sample's `passages` of that kind."""

    def __init__(self, reader: PassageReader, passages: Passages, themes: Sequence[Theme]) -> None:
        self._origin = passages.origin
        vectors = unit(passages.vectors - self._origin)
        self._columns = [(theme, part) for theme in themes for part in ("", *theme.parts)]
        fitting = _fitting(reader, passages, [t for t in themes if not t.keywords], self._origin)
        seeds = np.zeros((len(vectors), len(self._columns)), np.float32)
        for at, (theme, part) in enumerate(self._columns):
            if keywords := theme.parts[part] if part else theme.keywords:
                seeds[:, at] = _having(reader, passages, vectors, keywords)
            else:
                seeds[:, at] = fitting[theme.key]
        self._base = seeds.mean(axis=0)
        penalty = max(len(vectors) / PASSAGES_PER_PENALTY, 1)
        self._weights = ridge(passages.terms, vectors, seeds - self._base, penalty)
        self._centres = unit(seeds.T @ vectors)
        predicted = self._predict(passages, vectors)
        typical = (predicted * seeds).sum(axis=0) / seeds.sum(axis=0).clip(1)
        shares = [BELONGS if t.keywords or part else _FITS_BELONGS for t, part in self._columns]
        most = (_MOST_GROWTH * (seeds > 0).sum(axis=0)).astype(int).clip(max=len(seeds) - 1)
        least = -np.sort(-predicted, axis=0)[most, np.arange(len(most))]
        self._thresholds = np.where(typical > 0, np.maximum(typical * shares, least), np.inf)

    def themed(self, passages: Passages) -> dict[str, np.ndarray]:
        """For each theme's key, which of the `passages` belong to it."""
        scores = self._scores(passages, unit(passages.vectors - self._origin))
        return {t.key: scores[:, at] >= 1 for at, (t, part) in enumerate(self._columns) if not part}

    def lines(self, passages: Passages, kind: str) -> pd.DataFrame:
        """The lines of the reviews of these `passages` of one `kind`, with the `LINE_TYPES`."""
        vectors = unit(passages.vectors - self._origin)
        tones = passages.tones if kind == COMPLAINT else -passages.tones
        scores = self._scores(passages, vectors) * np.interp(tones, *_TONE_WEIGHTS)[:, None]
        is_part = np.array([bool(part) for _, part in self._columns], bool)
        whole = np.flatnonzero(~is_part)[np.cumsum(~is_part) - 1]
        scores = np.minimum(scores, scores[:, whole]).clip(0)
        places, reviews = pd.factorize(passages.texts.index)
        pooled = (summing(places) @ scores**POOLING) ** (1 / POOLING)
        listed, columns = np.nonzero(pooled >= np.where(is_part, 1, LEAST_SCORE))
        rows = pd.DataFrame(scores).groupby(places).idxmax().to_numpy(int)[listed, columns]
        # A passage shows a theme better if it is sure of its tone, and no other theme is nearer.
        near = vectors @ self._centres.T
        nearest = near[:, ~is_part].max(axis=1, initial=0)[rows]
        shown = near[rows, columns] - (nearest - near[rows, whole[columns]])
        closeness = shown.clip(0) * expit(tones[rows] - _SURE_TONE)
        return pd.DataFrame(
            {
                "review": reviews[listed],
                "theme": pd.array([theme.key for theme, _ in self._columns], "str")[columns],
                "part": pd.array([part for _, part in self._columns], "str")[columns],
                "passage": passages.texts.array[rows],
                "score": pooled[listed, columns],
                "closeness": closeness,
            }
        ).astype(LINE_TYPES)

    def _scores(self, passages: Passages, vectors: np.ndarray) -> np.ndarray:
        return self._predict(passages, vectors) / self._thresholds

    def _predict(self, passages: Passages, vectors: np.ndarray) -> np.ndarray:
        return passages.terms @ self._weights[0] + vectors @ self._weights[1] + self._base


def _having(
    reader: PassageReader, passages: Passages, vectors: np.ndarray, keywords: Sequence[str]
) -> np.ndarray:
    """How much each of the `passages` teaches about some `keywords`, which is 1 on average.

    It must have the first, or another that often stands alone. One that mostly comes with the
    others, as "open" does with "lid", adds only its other senses. It teaches by its cosine with
    them all, so "no UPI service" says little about "Customer service".
    """
    columns = reader.columns(keywords)
    has = passages.terms[:, columns].toarray() > 0
    stands = has[has.sum(axis=1) == 1].sum(axis=0) >= _ALONE * has.sum(axis=0)
    members = has[:, stands | (reader.vocabulary[columns] == keywords[0])].any(axis=1)
    cosines = members * (vectors @ unit(unit(has.T @ vectors).sum(axis=0))).clip(_LEAST_COSINE)
    return np.asarray(cosines / (cosines[members].mean() if members.any() else 1))


def _fitting(
    reader: PassageReader, passages: Passages, themes: Sequence[Theme], origin: np.ndarray
) -> dict[str, np.ndarray]:
    """For each described theme's key, the `passages` that fit it in meaning and in words."""
    if not themes:
        return {}
    vectors, general = unit(passages.vectors - origin), unit(reader.general - origin)
    meanings, wordings = [], []
    for theme in themes:
        described = f"{theme.name}: {theme.description}" if theme.description else theme.name
        read = unit(reader.embed([described, theme.name, *_telling(reader, theme)]) - origin)
        meanings.append(unit(read[0] + _NAME_WEIGHT * read[1] + read[2:].sum(axis=0)))
        wordings.append(described)
    centres = np.array(meanings)
    # A file's descriptions are written alike, and together they cover most of the passages.
    listed = np.array([theme.origin == GIVEN for theme in themes])
    listed &= listed.sum() >= 3
    if listed.any():
        centres[listed] = unit(centres[listed] - centres[listed].mean(axis=0) / 2)
    fits = vectors @ centres.T + WORDING * (passages.terms @ reader.terms(wordings).T).toarray()
    least = np.where(listed, FITS_IN_A_LIST, _FITS_ALONE)
    rival = np.where(listed, fits[:, listed].max(axis=1, initial=0, keepdims=True), 0)
    found = fits >= np.maximum(np.maximum(least, rival), (vectors @ general.T).max(axis=1)[:, None])
    found &= reader.nearest(wordings) + [bool(theme.examples) for theme in themes] >= _MENTIONED
    return {theme.key: found[:, at] for at, theme in enumerate(themes)}


def _telling(reader: PassageReader, theme: Theme) -> list[str]:
    """Of each example review, the passage that is most like the name and the other examples."""
    if (passages := passages_of(pd.Series(theme.examples, dtype="str"))).empty:
        return []
    name, *read = reader.embed([theme.name, *passages])
    vectors, examples = np.array(read), passages.index.to_numpy()
    others = (examples[:, None] != examples) @ vectors
    fits = pd.Series(vectors @ name + (vectors * unit(others)).sum(axis=1))
    return passages.iloc[fits.groupby(examples).idxmax()].tolist()

"""Finds reviews of another subject than the file's, such as restaurants among dresses.

A mixture of two naive Bayes models is fitted: the file's own subject, and a foreign one that
starts as the language at large. Every file has odd reviews, so the foreign class is reported only
if its members share words that the other reviews all but lack. A lone stray is not found, and a
large group is one more subject of the file, as in a shop with two departments.
"""

import numpy as np
import pandas as pd

from starlint.core.reviews.languages import UNKNOWN, language_name

from .finding import CannotRun, Corpus, Kind, flag
from .words import WordTable, matching, typical_words

LEAST_REVIEWS = 200  # to learn the file's own subject from
LEAST_GROUP = 5  # Fewer strays share no words to tell them by.
MOST_SHARE = 0.1
"""A subject with a larger share of the reviews is one of the file's own."""
_FUNCTION_WORD = 1e-3
"""A word with a larger share of the language says nothing of a subject."""
# Word lists have most pairs of Latin letters, and so has key mashing.
_SPELLED = r"^(?:\pL{3,}|[^\PL\p{Latin}]+)$"
_TOPICAL_SHARE = 0.5
"""About this share of running text is made of the other words."""
# The rest were chosen on mixes of clothing, instrument, hotel, restaurant, app and film reviews.
_LEAST_WORDS = 3  # A text with fewer topical words is not read.
_FIRST_SHARE = 0.05  # of the reviews, the oddest, from which the foreign class starts
_ROUNDS = 6  # of fitting the two classes and sorting the reviews again
_OWN_PRIOR = 500  # words of the language at large that smooth the file's own class
_FOREIGN_PRIOR = 1000  # the same for the foreign class, which has fewer words of its own
_OWN_GENERAL = 0.01  # the share of the own class's words that could be anyone's
_FOREIGN_GENERAL = 0.3  # the same for the foreign class
_MOST_EVIDENCE = 4  # of one word, as a log of odds
_UNSHARED_FORMING = 0.3  # the weight of a word that no other member has, while the group forms
_UNSHARED_FINAL = 0.8  # the same once the group stands
_LEAST_EVIDENCE = 2  # to join the group while it forms
_FLAGGED_EVIDENCE = 3  # to be flagged in the end
_SUBJECTS = 4  # into which the file's own reviews are sorted; the group must differ from each
_LEAST_TELLING = 2  # words that set the group apart
# A corner of the file's own subject, such as an app's dark mode, has words of its own too. The
# share of their uses that lie in the group, times the share of members that use one, was at most
# 0.16 for such corners, and at least 0.33 for 40 restaurant reviews.
_LEAST_COHESION = 0.25


def _find(corpus: Corpus) -> pd.DataFrame:
    words, general = corpus.words, corpus.general
    topical = (general > 0) & (general < _FUNCTION_WORD) & matching(words.words, _SPELLED)
    lengths = words.total(topical)
    read = corpus.reviews.languages.isin([corpus.language, UNKNOWN]).to_numpy() & (
        lengths >= _LEAST_WORDS
    )
    if not general.any():
        raise CannotRun(f"There is no word list for {language_name(corpus.language)}.")
    if read.sum() < LEAST_REVIEWS:
        raise CannotRun(f"It takes {LEAST_REVIEWS} reviews of a few words to learn the subject.")
    # Copies of one text would vouch for each other.
    teaching = read & ~corpus.reviews.copies["near"].duplicated().to_numpy()
    shares = np.where(topical, general / _TOPICAL_SHARE, 0)

    candidates = read
    found, evidence = _foreign(words, shares, teaching, candidates)
    while found.sum() > MOST_SHARE * read.sum():
        candidates = candidates & ~found
        found, evidence = _foreign(words, shares, teaching, candidates)
    own, group = teaching & ~found, teaching & found
    telling = _telling_words(words, shares, own, group)
    # Against the whole file, a corner of its second subject looks foreign too.
    if not telling or any(
        np.median(_evidence(words, shares, subject, group, _UNSHARED_FORMING)[group])
        < _FLAGGED_EVIDENCE
        for subject in _subjects(words, topical, own)
    ):
        return flag(pd.Index([]), 0, "")
    reason = (
        f"One of {found.sum():,} reviews on another subject. Their words: {', '.join(telling)}."
    )
    reviews = corpus.reviews.index[found]
    return flag(reviews, 1 - np.exp(-evidence[found] / 5), reason, pd.Series(1, reviews))


def _foreign(
    words: WordTable, shares: np.ndarray, teaching: np.ndarray, candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The `candidates` that form a foreign class, and each text's evidence of being in it."""
    density = _evidence(words, shares, teaching, np.zeros_like(teaching), 1)
    density /= words.total(shares > 0) + 3
    joining = teaching & candidates
    foreign = joining & (density > np.quantile(density[teaching], 1 - _FIRST_SHARE))
    for _ in range(_ROUNDS):
        evidence = _evidence(words, shares, teaching & ~foreign, foreign, _UNSHARED_FORMING)
        foreign = joining & (evidence > _LEAST_EVIDENCE)
    forming, evidence = (
        _evidence(words, shares, teaching & ~foreign, foreign, unshared)
        for unshared in (_UNSHARED_FORMING, _UNSHARED_FINAL)
    )
    return candidates & (evidence > _FLAGGED_EVIDENCE) & (forming > -_LEAST_EVIDENCE), evidence


def _subjects(words: WordTable, topical: np.ndarray, own: np.ndarray) -> list[np.ndarray]:
    """The `own` texts, sorted by their words into the groups that have over `MOST_SHARE`."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize

    used = normalize(words.used[own][:, topical])
    if min(used.shape) <= 2 * _SUBJECTS:
        return []
    points = normalize(TruncatedSVD(2 * _SUBJECTS, random_state=0).fit_transform(used))
    labels = np.full(len(own), -1)
    labels[own] = KMeans(_SUBJECTS, n_init=3, random_state=0).fit_predict(points)
    subjects = [labels == label for label in range(_SUBJECTS)]
    return [subject for subject in subjects if subject.sum() > MOST_SHARE * own.sum()]


def _evidence(
    words: WordTable, shares: np.ndarray, own: np.ndarray, foreign: np.ndarray, unshared: float
) -> np.ndarray:
    """Each text's log odds of being foreign, with its own words left out of its class."""
    topical = shares > 0
    general, in_own, in_foreign = (
        shares[topical],
        *(words.spread(c)[topical] for c in (own, foreign)),
    )

    def rates(counts: np.ndarray, size: float, prior: float, anyones: float) -> np.ndarray:
        smoothed = (counts.clip(0) + prior * general) / (size + prior)
        return (1 - anyones) * smoothed + anyones * general

    def total(own_counts: np.ndarray, foreign_counts: np.ndarray) -> np.ndarray:
        odds = np.log(
            rates(foreign_counts, in_foreign.sum(), _FOREIGN_PRIOR, _FOREIGN_GENERAL)
            / rates(own_counts, in_own.sum(), _OWN_PRIOR, _OWN_GENERAL)
        )
        capped = np.where(foreign_counts < 1, unshared, 1) * odds.clip(max=_MOST_EVIDENCE)
        odds = np.where(odds > 0, capped, odds)
        # Else the class would settle on one corner of the file's subject, such as washing clothes.
        typical = typical_words(own_counts.clip(0), own.sum(), general)
        values = np.zeros(len(shares))
        values[topical] = np.where(typical, odds.clip(max=-1), odds)
        return words.total(values)

    return np.where(foreign, total(in_own, in_foreign - 1), total(in_own - 1, in_foreign))


def _telling_words(
    words: WordTable, shares: np.ndarray, own: np.ndarray, foreign: np.ndarray
) -> list[str]:
    """The words that set the group apart. None if the others use them too, or few members do."""
    if foreign.sum() < LEAST_GROUP:
        return []
    inside, outside = (words.spread(group) * (shares > 0) for group in (foreign, own))
    telling = (
        (inside >= max(3, foreign.sum() / 20))
        & (inside / foreign.sum() > 20 * (outside + 0.5) / own.sum())
        & (inside / inside.sum() > 5 * shares)
    )
    if telling.sum() < _LEAST_TELLING:
        return []
    purity = inside[telling].sum() / (inside + outside)[telling].sum()
    if purity * (words.total(telling)[foreign] > 0).mean() < _LEAST_COHESION:
        return []
    return words.words[pd.Series(inside)[telling].nlargest(5).index].tolist()


OFF_TOPIC = Kind(
    "off_topic",
    "Off topic",
    f"{LEAST_GROUP} or more reviews, and at most {MOST_SHARE:.0%} of the file, share a subject "
    "that the rest lack, as when part of another export was mixed in.",
    "Is this about another subject?",
    _find,
)

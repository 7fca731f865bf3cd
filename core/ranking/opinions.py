"""Gathers every reader's leans for some reviews. Nothing here knows of an audit's folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd

from starlint.core.models import linear
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.folds import MIN_TEXTS
from starlint.core.models.languages import likely_languages, reads
from starlint.core.models.reading import embeddings
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress, part
from starlint.core.reviews.languages import UNKNOWN, language_name
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import MULTILINGUAL_JUDGE
from starlint.core.wording import counted

from . import direction
from .head import ALONE, Consultation
from .readers import FunctionReader, has_words, readable
from .score import blend, contradiction, mismatch

# Modules here whose `read` is cheap enough for every text. They count as judges.
_RULE_READERS = [
    "one_word",
    "emoji",
]
_TEXTS_PER_CHUNK = 1024


@dataclass(frozen=True)
class Opinions:
    leans: pd.DataFrame
    """A column for each reader, in the file's own direction; NaN for what it did not read."""
    backwards: bool
    notes: list[str]


def read_words(runtime: Runtime, reviews: Reviews, folds: np.ndarray) -> np.ndarray:
    with runtime.tracker.stage("words"):
        inputs = (reviews.texts, reviews.given, folds)
        leans = runtime.cache.arrays(linear.word_model_leans, *inputs, cluster=runtime.cluster)[
            "leans"
        ]
    # It knows only the file's own words, so it reads no language that is rare there.
    languages = reviews.languages
    rare = languages.map(languages.value_counts()) < MIN_TEXTS
    usual = languages.isin([UNKNOWN, *languages[languages != UNKNOWN].mode()])
    return np.where((usual | ~rare) & has_words(reviews.texts), leans, np.nan)


def read_frozen(
    runtime: Runtime, reviews: Reviews, folds: np.ndarray, encoder: Checkpoint
) -> np.ndarray:
    """The leans of a ridge head on an encoder as it comes."""
    with runtime.tracker.stage("activations") as progress:
        load = partial(embeddings, encoder)
        points = runtime.read_texts(load, reviews.texts, _TEXTS_PER_CHUNK, progress)["activations"]
    leans = linear.activation_leans(points, reviews.given, folds)
    return only_readable(leans, reviews, encoder.name)


def only_readable(leans: np.ndarray, reviews: Reviews, model: str) -> np.ndarray:
    return np.where(reads(model, reviews.languages) & has_words(reviews.texts), leans, np.nan)


def consult(
    judges: Mapping[str, FunctionReader],
    reviews: Reviews,
    folds: np.ndarray,
    known: pd.DataFrame,
    seconds: float,
    seed: int,
    progress: Progress,
) -> Opinions:
    """Adds the judges' leans to the `known` ones. Each judge gets `seconds` for the suspects."""
    worded, languages = has_words(reviews.texts), likely_languages(reviews.texts, reviews.languages)
    at_work = {}
    for number, (name, judge) in enumerate(judges.items()):
        own = part(progress, number / len(judges), (number + 1) / len(judges))
        allowed = worded & readable(judge, languages)
        at_work[name] = Consultation(judge, reviews, allowed, partial(_share, own, seconds))

    backwards = _find_direction(list(at_work.values()), reviews, seed)
    sign, leans = -1 if backwards else 1, known.copy()
    # In random order, and ratings with a side first: time may run out.
    shuffled = np.random.default_rng(seed).permutation(len(reviews))
    shuffled = shuffled[np.argsort(reviews.sides[shuffled] == 0, kind="stable")]
    unread = shuffled[np.isnan(blend(known))[shuffled]]
    for each in at_work.values():
        is_affordable = each.seconds_for(unread) <= ALONE * seconds
        each.read(unread, ALONE * seconds if is_affordable else seconds)
        if not is_affordable and "words" not in leans:
            # The ratings can teach no word model, so the judge's sample does.
            taught = linear.word_leans(reviews.texts, each.leans, folds)
            leans["words"] = np.where(each.allowed, taught, np.nan)
    against = contradiction(reviews.given, blend(leans))
    for name, each in at_work.items():
        each.read_head(against, seconds)
        leans[name] = each.leans
    scores = mismatch(reviews.given, leans)
    for name, each in at_work.items():
        if len(at_work) > 1:
            each.read_suspects(scores, seconds)
        each.reread(scores, seconds)
        leans[name] = each.leans

    for name in _RULE_READERS:
        read = np.asarray(import_module(f".{name}", __package__).read(reviews.texts), float)
        if not np.isnan(read).all():
            leans[name] = sign * read
    notes = [direction.backwards_note(reviews.scale)] if backwards else []
    unjudged = np.isnan(blend(leans))
    allowed = np.any([np.zeros_like(worded), *(each.allowed for each in at_work.values())], axis=0)
    notes += _name_unread(
        languages[unjudged & worded & ~allowed], unjudged & allowed, unjudged & ~worded
    )
    return Opinions(leans, backwards, notes)


def _share(progress: Progress, seconds: float, spent: float) -> None:
    """A judge may stop at any round, so its progress only approaches the end."""
    progress(1 - np.exp(-2 * spent / seconds))


def _find_direction(at_work: list[Consultation], reviews: Reviews, seed: int) -> bool:
    """Turns each reader the file's way, and returns whether the scale runs backwards.

    Suspects contradict their ratings by design, so the direction is judged on other reviews.
    """
    allowed = np.any([np.zeros(len(reviews), bool), *(each.allowed for each in at_work)], axis=0)
    sample = direction.direction_sample(reviews.sides * allowed, seed)
    for each in at_work:
        each.read(sample)
        # A classifier whose classes have no telling names may have the best one first.
        first, own = at_work[0].leans[sample], each.leans[sample]
        both = ~np.isnan(first + own)
        each.sign = -1 if direction.runs_backwards(first[both], own[both]) else 1
    read = pd.DataFrame([each.leans[sample] for each in at_work]).mean().dropna()
    backwards = direction.runs_backwards(reviews.given[sample][read.index], read.to_numpy())
    for each in at_work:
        each.sign *= -1 if backwards else 1
    return backwards


def _name_unread(languages: pd.Series, unanswered: np.ndarray, wordless: np.ndarray) -> list[str]:
    counts, notes = languages.map(language_name).value_counts(), []
    if len(counts):
        listed = ", ".join(f"{language} ({count:,})" for language, count in counts.items())
        notes.append(
            f"No model in this audit reads these reviews' languages, so they were not judged and "
            f"end the queue: {listed}. To judge them, name a judge that reads them, such as "
            f"{MULTILINGUAL_JUDGE}."
        )
    if unanswered.any():
        reviews = counted(unanswered.sum(), "review")
        notes.append(f"Not judged, as the judge gave no answer or had no time left: {reviews}.")
    if wordless.any():
        reviews = counted(wordless.sum(), "review")
        notes.append(
            f"Not judged, for having no words and no emoji with a plain meaning: {reviews}."
        )
    return notes

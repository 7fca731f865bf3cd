"""Gathers every reader's leans for some reviews. Nothing here knows of an audit's folder."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd

from starlint.core.models import linear
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.languages import likely_languages, reads
from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import MIN_TEXTS
from starlint.core.models.vectors import embeddings
from starlint.core.progress import Progress
from starlint.core.reviews.languages import UNKNOWN, language_name
from starlint.core.reviews.records import Reviews
from starlint.core.settings import MULTILINGUAL_JUDGE
from starlint.core.wording import counted

from . import direction
from .head import ALONE, BudgetedReader, Meter
from .readers import FunctionReader, has_words, readable
from .score import blend, contradiction, mismatch

# Modules here whose `read` is cheap enough for every text. They count as judges.
_RULE_READERS = [
    "one_word",
    "emoji",
]
_TEXTS_PER_CHUNK = 1024
# Another download is not worth it for fewer reviews than this, or than a hundredth of the file.
_LEAST_FOR_ADVICE = 20


def read_words(runtime: Runtime, reviews: Reviews, folds: np.ndarray) -> np.ndarray:
    """Each review's lean by a word model that was fitted on the other `folds`."""
    inputs = (reviews.texts, reviews.given, folds)
    leans = runtime.cache.arrays(linear.word_model_leans, *inputs, cluster=runtime.cluster)["leans"]
    # It knows only the file's own words, so it reads no language that is rare there.
    languages = reviews.languages
    rare = languages.map(languages.value_counts()) < MIN_TEXTS
    usual = languages.isin([UNKNOWN, *languages[languages != UNKNOWN].mode()])
    return np.where((usual | ~rare) & has_words(reviews.texts), leans, np.nan)


def read_embeddings(
    runtime: Runtime, reviews: Reviews, encoder: Checkpoint, progress: Progress
) -> np.ndarray:
    """The last layer's activations for each of the `reviews`, by an `encoder` as it comes."""
    load = partial(embeddings, encoder)
    return runtime.read_texts(load, reviews.texts, _TEXTS_PER_CHUNK, progress)["activations"]


def only_readable(leans: np.ndarray, reviews: Reviews, model: str) -> np.ndarray:
    """The `leans`, with NaN for the `reviews` that have no words or that `model` can't read."""
    return np.where(reads(model, reviews.languages) & has_words(reviews.texts), leans, np.nan)


class Panel:
    """The judges at work on one file. They keep what they have read from one round to the next."""

    def __init__(self, judges: Mapping[str, FunctionReader], reviews: Reviews, seed: int) -> None:
        self._reviews, self._seed, self._worded = reviews, seed, has_words(reviews.texts)
        self._languages = likely_languages(reviews.texts, reviews.languages)
        self._meter = Meter()
        self._at_work = {
            name: BudgetedReader(
                judge, reviews, self._worded & readable(judge, self._languages), self._meter
            )
            for name, judge in judges.items()
        }
        allowed = [np.zeros_like(self._worded), *(own.allowed for own in self._at_work.values())]
        self._allowed, self.backwards = np.any(allowed, axis=0), False

    def find_direction(self) -> bool:
        """Turns each judge the file's way, and says whether the labels follow the texts' tone.

        Suspects contradict their ratings by design, so this rests on a random sample.
        """
        reviews, judges = self._reviews, list(self._at_work.values())
        sides = reviews.sides * self._allowed
        sample = direction.direction_sample(sides, self._seed)
        for each in judges:
            each.read(sample)
            # A classifier whose classes have no telling names may have the best one first.
            first, own = judges[0].leans[sample], each.leans[sample]
            both = ~np.isnan(first + own)
            each.sign = -1 if direction.runs_backwards(first[both], own[both]) else 1
        read = self._read(sample)
        self.backwards = direction.runs_backwards(*read)
        for each in judges:
            each.sign *= -1 if self.backwards else 1
        if not direction.gap(*read) < direction.LEAST_GAP:
            return True
        sides = sides * ~reviews.texts.duplicated().to_numpy()
        sample = direction.direction_sample(sides, self._seed, direction.GAP_SAMPLE)
        return not direction.is_unrelated(*self._read(sample))

    def _read(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ratings and the judges' mean leans, for those of the `rows` that got an answer."""
        for each in self._at_work.values():
            each.read(rows)
        read = pd.DataFrame([each.leans[rows] for each in self._at_work.values()]).mean().dropna()
        return self._reviews.given[rows][read.index], read.to_numpy()

    def consult(
        self, known: pd.DataFrame, folds: np.ndarray, seconds: float, progress: Progress
    ) -> pd.DataFrame:
        """The `known` leans, with a column for each judge. Each gets `seconds` for the suspects."""
        reviews, at_work = self._reviews, self._at_work
        self._meter.report = partial(_share, progress, seconds * len(at_work))
        leans = known.drop(columns=[*at_work, *_RULE_READERS], errors="ignore")
        # In random order, and ratings with a side first: time may run out.
        shuffled = np.random.default_rng(self._seed).permutation(len(reviews))
        shuffled = shuffled[np.argsort(reviews.sides[shuffled] == 0, kind="stable")]
        unread = shuffled[np.isnan(blend(leans))[shuffled]]
        for each in at_work.values():
            is_affordable = each.seconds_for(unread) <= ALONE * seconds
            each.read(unread, ALONE * seconds if is_affordable else seconds)
            if not is_affordable and "words" not in leans:
                # The ratings can teach no word model, so the judge's sample does.
                taught = linear.word_leans(reviews.texts, each.leans, folds)
                leans["words"] = np.where(each.allowed, taught, np.nan)
        others = blend(leans)
        for name, each in at_work.items():
            each.read_head(contradiction(reviews.given, others), seconds)
            each.read_middle(others, seconds)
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
                leans[name] = -read if self.backwards else read
        return leans

    def notes(self, leans: pd.DataFrame) -> list[str]:
        """What the user should know of the scale, and of the reviews that have no `leans`."""
        unscored, worded, allowed = np.isnan(blend(leans)), self._worded, self._allowed
        notes = [direction.backwards_note(self._reviews.scale)] if self.backwards else []
        foreign = self._languages[unscored & worded & ~allowed]
        return notes + _name_unread(foreign, unscored & allowed, unscored & ~worded)


def _share(progress: Progress, seconds: float, spent: float) -> None:
    """A judge may stop at any round, so its progress only approaches the end."""
    progress(1 - np.exp(-2 * spent / seconds))


def _name_unread(languages: pd.Series, unanswered: np.ndarray, wordless: np.ndarray) -> list[str]:
    counts, notes = languages.map(language_name).value_counts(), []
    if len(counts):
        listed = ", ".join(f"{language} ({count:,})" for language, count in counts.items())
        notes.append(
            f"No model in this audit reads these reviews' languages, so they were not judged and "
            f"end the queue: {listed}."
        )
        if len(languages) >= max(_LEAST_FOR_ADVICE, len(unanswered) / 100):
            notes[0] += f" To judge them, name a judge that does, such as {MULTILINGUAL_JUDGE}."
    if unanswered.any():
        reviews = counted(unanswered.sum(), "review")
        notes.append(f"Not judged, as the judge gave no answer or had no time left: {reviews}.")
    if wordless.any():
        reviews = counted(wordless.sum(), "review")
        notes.append(
            f"Not judged, for having no words and no emoji with a plain meaning: {reviews}."
        )
    return notes

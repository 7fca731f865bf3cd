"""The stage that puts typos into the queue's suspects, and has their readers read them again."""

from functools import cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.models import linear
from starlint.core.models.audited import CachedModel
from starlint.core.models.languages import sampled_languages
from starlint.core.models.protocols import Arrays
from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import learning_rows, reader_folds
from starlint.core.models.vectors import embeddings
from starlint.core.progress import Progress, no_progress
from starlint.core.ranking.cascade import frozen_leans
from starlint.core.ranking.judges import find_judges
from starlint.core.ranking.readers import FunctionReader
from starlint.core.ranking.score import mismatch
from starlint.core.reviews.records import Reviews
from starlint.core.robustness.catalogue import SUSPECT_TYPO_COUNT
from starlint.core.robustness.perturbations import build_perturbations
from starlint.core.store.activations import encoded_reviews, frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES, SUSPECT_TYPOS

from .audited import audited_model
from .stage import Job, has_model, stage

# A random sample of the suspects is tested, as the judges are slow.
_MOST_SUSPECTS = 50
# The judges' time grows with the texts' length.
_MOST_TOKENS = 3000
# This many texts are also read without typos, to tell which way a judge's answers run.
_DIRECTION_TEXTS = 8


@stage("suspects", "Putting typos into the suspects", lambda work, settings: 11, has_model)
def attack_suspects(job: Job, progress: Progress) -> None:
    """Writes `SUSPECT_TYPOS`: each tested suspect's `attacked_text`, and its `mismatch` then.

    The lists of words and emoji, and a column of the user's own predictions keep their leans.
    """
    audit, reviews, seed = job.audit, job.reviews, job.audit.settings.seed
    scores = audit.results.read(SCORES).loc[reviews.index]
    leans = scores.filter(regex="^lean_").rename(columns=lambda name: name.removeprefix("lean_"))
    suspects = np.flatnonzero(scores["suspect"])
    rows = np.random.default_rng(seed).permutation(suspects)[:_MOST_SUSPECTS]
    rows = rows[reviews.tokens[rows].cumsum() <= _MOST_TOKENS]
    (typos,) = (
        each for each in build_perturbations("typos", seed) if each.typos == SUSPECT_TYPO_COUNT
    )
    texts = reviews.texts.iloc[rows].map(lambda text: typos.variants(text)[0])

    readers = _Readers(job.runtime, audit, reviews, leans.copy())
    for number, name in enumerate(leans):
        if len(read := texts[leans.loc[texts.index, name].notna()]):
            leans.loc[read.index, name] = readers.read(name, read).astype(leans[name].dtype)
        progress((number + 1) / len(leans.columns))
    table = pd.DataFrame({"attacked_text": texts, "mismatch": mismatch(reviews.given, leans)[rows]})
    audit.results.write(SUSPECT_TYPOS, table)


class _Readers:
    """An audit's readers, set up again for changed texts of its reviews."""

    def __init__(
        self, runtime: Runtime, audit: AuditFolder, reviews: Reviews, leans: pd.DataFrame
    ) -> None:
        self._runtime, self._audit, self._reviews, self._leans = runtime, audit, reviews, leans
        self._folds = reader_folds(reviews, audit.settings.seed)

    def read(self, name: str, texts: pd.Series) -> np.ndarray:
        """One reader's leans for `texts`, each by a model that did not learn its rating."""
        if read := {"words": self._words, "frozen": self._frozen, "tuned": self._tuned}.get(name):
            return read(texts, self._reviews.index.get_indexer(texts.index))
        if name in self._judges:
            return self._judge(name, texts)
        return self._leans.loc[texts.index, name].to_numpy()

    def _words(self, texts: pd.Series, rows: np.ndarray) -> np.ndarray:
        inputs = (self._reviews.texts, self._reviews.given, self._folds, texts.tolist())
        by_fold = self._runtime.cache.arrays(_word_leans, *inputs)["leans"]
        return by_fold[np.arange(len(rows)), self._folds[rows]]

    def _frozen(self, texts: pd.Series, rows: np.ndarray) -> np.ndarray:
        load = partial(embeddings, self._runtime.find(self._audit.settings.model))
        points, encoded = frozen_activations(self._audit), encoded_reviews(self._audit)
        own, reviews, folds = encoded.get_indexer(texts.index), self._reviews, self._folds
        points[own] = self._runtime.read_texts(load, texts, len(texts), no_progress)["activations"]
        learning = learning_rows(reviews, self._audit.settings)
        rows = reviews.index.get_indexer(encoded)
        return frozen_leans(points, rows, reviews, folds, learning)[own, 0]

    def _tuned(self, texts: pd.Series, rows: np.ndarray) -> np.ndarray:
        model = CachedModel(self._runtime.cache, audited_model(self._runtime, self._audit))
        return model.read(texts.tolist()).lean

    def _judge(self, name: str, texts: pd.Series) -> np.ndarray:
        judge, some = self._judges[name], texts.index[:_DIRECTION_TEXTS]
        answers = judge.read([*self._reviews.texts[some], *texts])
        agreement = np.nansum(answers[: len(some)] * self._leans.loc[some, name])
        return judge.reread(texts.tolist(), answers[len(some) :]) * (-1 if agreement < 0 else 1)

    @cached_property
    def _judges(self) -> dict[str, FunctionReader]:
        languages = sampled_languages(self._reviews.texts)
        return find_judges(self._runtime, self._audit.settings, languages)


def _word_leans(texts: pd.Series, given: np.ndarray, folds: np.ndarray, new: list[str]) -> Arrays:
    return linear.WordModel(texts, given, folds).read(new)

"""The stages that have models read the reviews, and rank them by what those readers say."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import Tuning
from starlint.core.models.catalogue import facts_of
from starlint.core.models.checkpoint import ModelUnavailable
from starlint.core.models.languages import sampled_languages
from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import (
    MOST_ENCODED,
    assign_folds,
    held_out_rows,
    learning_rows,
    reader_folds,
    sampled_rows,
    why_untrainable,
)
from starlint.core.progress import Progress
from starlint.core.ranking import direction, opinions
from starlint.core.ranking.cascade import DOUBTED_SHARE, first_rows, frozen_leans
from starlint.core.ranking.head import ALONE, LEAST_SHARE, PROMPT_TOKENS
from starlint.core.ranking.judges import find_judges, model_reader
from starlint.core.ranking.readers import predicted_leans
from starlint.core.ranking.reasons import score_reviews
from starlint.core.ranking.teaching import lessons, needs_teaching, verdict_leans
from starlint.core.ranking.trial import require_useful
from starlint.core.reviews.copies import copy_hashes
from starlint.core.reviews.records import Reviews
from starlint.core.settings import (
    AUTOMATIC,
    ENCODER,
    MULTILINGUAL_ENCODER,
    MULTILINGUAL_JUDGE,
    OWN_READER,
    Settings,
)
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES
from starlint.core.surprise.detector import TooFewReviews
from starlint.core.surprise.given_side import MEASURES, surprise_on_given_side
from starlint.core.verdicts.log import MISMATCH, RIGHT, current_verdicts

from . import tuning
from .audited import MODEL_WEIGHTS, reusable_tuning, save_tuning
from .stage import Job, Stage, Workload, has_model, stage

# Tokens a second for the default models, on a machine whose `progress.machine_pace` is 1.
_TRUNK_RATE = 8000  # The encoder's layers that are never tuned.
_TOP_RATE = 13_000  # Its tuned layers.
_TRAINING_COST = 4  # Training on a token, against reading it.
_CLASSIFIER_RATE = 700
_JUDGE_RATE = 2000
_MULTILINGUAL_JUDGE_RATE = 900  # It has no int8 copy.
_ENCODER_SECONDS = 10  # To import torch, and load it.
# A quick audit has the encoder read a file up to this size. A larger one teaches the word model
# more, and would not be quick.
_MOST_FROZEN_TOKENS = 150_000
# On a file with the usual few mismatches, a judge reads about this many texts, and this share more.
_USUAL_JUDGED = 450
_USUAL_JUDGED_SHARE = 0.03
# Where the tuned model will find suspects that the encoder has not read, they get this much of it.
_LATE_JUDGE_SHARE = 0.4


@dataclass
class Ranking:
    """What the stages have found out so far. It needs no audit's folder."""

    reviews: Reviews
    settings: Settings
    leans: pd.DataFrame
    """A column for each reader, in the file's own direction; NaN for what it did not read."""
    verdicts: np.ndarray | None = None
    """The lean that a person's verdict gives each review, or NaN."""
    model: Tuning | None = None
    """The tuned model. Given at the start, it is an earlier one."""
    keeps_model: bool = False
    """Whether that earlier model stays as it is. Otherwise the tuning goes on from it."""
    is_resumed: bool = False
    """Whether it is this audit's own. The stages then run as they did, but for the tuning."""
    show_first: Callable[["Ranking"], None] = lambda ranking: None
    """Is called with the leans that need no download."""
    panel: opinions.Panel | None = None
    encoder: tuning.SharedEncoder | None = None
    outputs: tuning.ModelOutputs | None = None
    """What the audited model makes of the reviews that it has read."""
    neutrality: np.ndarray | None = None
    backwards: bool = False

    @cached_property
    def folds(self) -> np.ndarray:
        return reader_folds(self.reviews, self.settings.seed)

    @cached_property
    def learning(self) -> np.ndarray:
        return learning_rows(self.reviews, self.settings)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Whether the audited model never trains on each review, nor on a copy of it."""
        if self.model is None:
            return held_out_rows(self.reviews, self.settings.seed)
        groups, hashes = self.reviews.copy_groups, copy_hashes(self.reviews.texts)
        seen = np.isin(groups, groups[np.isin(hashes, self.model.trained_on)])
        if self.keeps_model or self.is_resumed:
            return ~seen
        return held_out_rows(self.reviews, self.settings.seed, seen)

    @cached_property
    def left_out(self) -> str | None:
        """Why no model can be trained."""
        return why_untrainable(self.reviews)

    @property
    def workload(self) -> Workload:
        return replace(Workload.of(self.reviews), reuses_tuning=self.keeps_model)

    def scores(self, surprise: pd.DataFrame | None = None) -> pd.DataFrame:
        """The table `SCORES`, with `dsa` and `rde` from `surprise`."""
        ratings, scale = self.reviews.table["rating"], self.reviews.scale
        return score_reviews(ratings, scale, self.leans, surprise, self.backwards, self.neutrality)

    def add_leans(self, reader: str, leans: np.ndarray, rows: np.ndarray) -> None:
        """Adds the `leans` that the encoder, as this `reader`, gives the reviews at `rows`."""
        self.leans[reader] = self._spread(leans, rows)

    def add_frozen(self, points: np.ndarray, rows: np.ndarray, learning: np.ndarray) -> None:
        """Adds the reading of a ridge head on the `points`, the activations of the `rows`."""
        leans, neutrality = frozen_leans(points, rows, self.reviews, self.folds, learning).T
        self.add_leans("frozen", leans, rows)
        self.neutrality = self._spread(neutrality, rows)

    def _spread(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        spread = np.full(len(self.reviews), np.nan)
        spread[rows] = values
        return opinions.only_readable(spread, self.reviews, self.settings.model)


@dataclass
class RankingJob:
    """What the stages up to the judges work on, with or without an audit."""

    runtime: Runtime
    ranking: Ranking


class AuditJob(Job, RankingJob):
    """A run of the whole pipeline."""

    def __init__(self, runtime: Runtime, audit: AuditFolder) -> None:
        super().__init__(runtime, audit)
        settings, leans = audit.settings, pd.DataFrame(index=self.reviews.index)
        if settings.predictions is not None:
            leans["own"] = predicted_leans(audit.original(), settings.predictions, self.reviews)
        self.ranking = Ranking(self.reviews, settings, leans, show_first=self._store_first_scores)
        if settings.budget.training_tokens and not settings.as_is:
            said = current_verdicts(audit)
            said = said[said["verdict"].isin([MISMATCH, RIGHT])]
            self.ranking.verdicts = verdict_leans(said["corrected_rating"], self.reviews)
            if audit.after:
                self._take_earlier_model(audit.after)
            if own := reusable_tuning(runtime, audit, audit):
                self.ranking.model, self.ranking.is_resumed = own, True

    def _take_earlier_model(self, after: Path) -> None:
        """Starts from the model of the audit in `after`, and tunes on if enough is new to it."""
        runtime, audit, ranking = self.runtime, self.audit, self.ranking
        assert ranking.verdicts is not None
        with suppress(StarlintError):  # That audit may have been deleted since.
            ranking.model = reusable_tuning(runtime, audit, AuditFolder(after))
        if not ranking.model:
            note = "The earlier audit has no tuned model for this scale, model and effort."
        elif ranking.left_out or not needs_teaching(ranking.model, self.reviews, ranking.verdicts):
            ranking.keeps_model, note = True, "The tuned model of the earlier audit was kept."
        else:
            note = "The tuning went on from the model of the earlier audit."
        runtime.notes.append(note)

    def _store_first_scores(self, ranking: Ranking) -> None:
        if not self.audit.results.has(SCORES):
            self.audit.results.write(SCORES, ranking.scores())


@stage(
    "words",
    "Reading the words",
    lambda work, settings: 1 + work.reviews / 6000,
    when=lambda work, settings: work.trainable,
)
def read_words(job: RankingJob, progress: Progress) -> None:
    """Has a word model, trained on the file's own ratings, read every review."""
    ranking = job.ranking
    ranking.leans["words"] = opinions.read_words(job.runtime, ranking.reviews, ranking.folds)
    ranking.show_first(ranking)


@Stage
def choose_judges(job: RankingJob, progress: Progress) -> None:
    """Finds the judges now, so that one that can't be had stops the audit before fine-tuning."""
    runtime, ranking, settings = job.runtime, job.ranking, job.ranking.settings
    if ranking.left_out:
        runtime.notes.append(ranking.left_out)
    judges = find_judges(runtime, settings, sampled_languages(ranking.reviews.texts))
    if settings.judge.startswith(OWN_READER):
        require_useful(settings.judge.removeprefix(OWN_READER), judges["judge"], ranking.reviews)
    if settings.as_is and not has_model(ranking.workload, settings):
        judges["as_is"] = model_reader(runtime, runtime.find(settings.model))
    ranking.panel = opinions.Panel(judges, ranking.reviews, settings.seed)


def _token_seconds(settings: Settings) -> tuple[float, float]:
    """The time for a token in the encoder's trunk, and in one copy of its top."""
    size = facts_of(settings.model).cost
    # With all layers tuned there is no trunk, and the top is four times as deep.
    trunk, top = (size, size) if settings.budget.tuned_layers else (0, 4 * size)
    return trunk / _TRUNK_RATE, top / _TOP_RATE


def _tunes(work: Workload, settings: Settings) -> bool:
    return has_model(work, settings) and not (settings.as_is or work.reuses_tuning)


def _frozen_seconds(work: Workload, settings: Settings) -> float:
    tokens = min(work.tokens, settings.budget.learning_tokens)
    return _ENCODER_SECONDS + tokens * sum(_token_seconds(settings))


@stage(
    "activations",
    "Reading reviews with the encoder",
    _frozen_seconds,
    when=_tunes,
)
def read_before_tuning(job: RankingJob, progress: Progress) -> None:
    """Has a ridge head on the encoder, as it comes, read the reviews that it will learn from."""
    ranking, rows = job.ranking, job.ranking.learning
    checkpoint, texts = job.runtime.find(ranking.settings.model), ranking.reviews.texts.iloc[rows]
    ranking.encoder = tuning.SharedEncoder(checkpoint, ranking.settings, texts.tolist())
    ranking.add_frozen(ranking.encoder.read_frozen(job.runtime, progress), rows, rows)


def _tuning_seconds(work: Workload, settings: Settings) -> float:
    top, budget = _token_seconds(settings)[1], settings.budget.training_tokens
    return 4 + top * min(3 * work.tokens, budget) * _TRAINING_COST


@stage("fine_tuning", "Fine-tuning the model", _tuning_seconds, when=_tunes)
def fine_tune(job: RankingJob, progress: Progress) -> None:
    """Tunes the encoder on what the other readers and people say of the texts."""
    ranking, earlier = job.ranking, job.ranking.model
    assert ranking.encoder and ranking.verdicts is not None
    if ranking.is_resumed:  # Verdicts may have come since, and the attacks were on this model.
        return
    reviews, held_out, budget = ranking.reviews, ranking.held_out, ranking.settings.budget
    inputs = ranking.leans, ranking.verdicts, ranking.learning, held_out
    examples = lessons(reviews, *inputs, budget.training_tokens)
    start = earlier.weights if earlier else None
    weights, curves = tuning.tune(job.runtime, ranking.encoder, *examples, start, progress)
    hashes = copy_hashes(reviews.texts)
    trained_on = np.union1d(hashes[~held_out], earlier.trained_on if earlier else hashes[:0])
    ranking.model = Tuning(weights, trained_on, hashes[~np.isnan(ranking.verdicts)], curves)


def _reading_seconds(work: Workload, settings: Settings) -> tuple[float, float]:
    """The audited model's time for the reviews that the queue waits for, and for the rest."""
    trunk, top = _token_seconds(settings)
    encoded = work.tokens * min(work.reviews, MOST_ENCODED) / work.reviews
    learning = min(encoded, settings.budget.learning_tokens)
    most_doubted = work.tokens * MOST_ENCODED / 2 / work.reviews
    first = min(encoded, learning + min(DOUBTED_SHARE * (work.tokens - learning), most_doubted))
    per_token = 1 / _CLASSIFIER_RATE if settings.as_is else trunk + 2 * top
    kept = learning * (trunk + top) if _tunes(work, settings) else 0
    return 1 + first * per_token - kept, (encoded - first) * per_token


def _read_with_model(job: RankingJob, progress: Progress) -> None:
    """Has the audited model read the reviews that it learns from, and those in doubt."""
    runtime, ranking = job.runtime, job.ranking
    reviews, settings, learning = ranking.reviews, ranking.settings, ranking.learning
    rows = first_rows(reviews, ranking.leans["words"].to_numpy(), learning)
    if ranking.model:
        inputs = ranking.model, None if ranking.is_resumed else ranking.encoder, rows, progress
        ranking.outputs = tuning.read_tuned(runtime, reviews, settings, *inputs)
    else:
        ranking.outputs = tuning.read_as_is(runtime, reviews, settings, learning, rows, progress)
    if not ranking.encoder or len(rows) > len(learning):
        ranking.add_frozen(ranking.outputs.frozen_last, rows, learning)
    ranking.add_leans("tuned", ranking.outputs.lean, rows)
    ranking.encoder = None  # Frees its memory.


read_with_model = Stage(
    _read_with_model,
    "activations",
    "Reading reviews with the audited model",
    lambda work, settings: _reading_seconds(work, settings)[0],
    when=lambda work, settings: has_model(work, settings) and not _tunes(work, settings),
)
read_after_tuning = replace(read_with_model, name="tuned_activations", when=_tunes)


def _encoder_stage(when: Callable[[Workload, Settings], bool]) -> Callable[..., Stage]:
    def seconds(work: Workload, settings: Settings) -> float:
        return _ENCODER_SECONDS + facts_of(settings.model).cost * work.tokens / _TRUNK_RATE

    return stage("activations", "Reading every review with the encoder", seconds, when)


@_encoder_stage(when=lambda work, settings: work.reuses_tuning and not work.trainable)
def read_with_kept_model(job: RankingJob, progress: Progress) -> None:
    """Has an earlier audit's model read a file that is too small to tune its own."""
    ranking = job.ranking
    assert ranking.model
    rows = np.flatnonzero(sampled_rows(len(ranking.reviews), ranking.settings.seed))
    inputs = ranking.reviews, ranking.settings, ranking.model, None, rows, progress
    ranking.add_leans("tuned", tuning.read_tuned(job.runtime, *inputs).lean, rows)


def _reads_frozen(work: Workload, settings: Settings) -> bool:
    """Whether a quick audit uses the encoder. The multilingual one added nothing there."""
    is_quick = not (settings.budget.training_tokens or settings.as_is)
    is_useful = work.trainable and facts_of(settings.model).name != MULTILINGUAL_ENCODER
    return is_quick and is_useful and work.tokens <= _MOST_FROZEN_TOKENS


@_encoder_stage(when=_reads_frozen)
def read_frozen(job: RankingJob, progress: Progress) -> None:
    """Has a ridge head on the encoder, as it comes, read every review."""
    runtime, ranking, model = job.runtime, job.ranking, job.ranking.settings.model
    try:
        points = opinions.read_embeddings(runtime, ranking.reviews, runtime.find(model), progress)
        ranking.add_frozen(points, rows := np.arange(len(points)), rows)
    except ModelUnavailable:
        if model != ENCODER:
            raise
        runtime.notes.append(f"{model} could not be downloaded, so the ranking is weaker.")
        ranking.leans["frozen"] = np.nan


def _judge_seconds(work: Workload, settings: Settings) -> float:
    budget, seconds = settings.budget, settings.budget.judge_seconds
    thousands = (work.tokens / work.reviews + PROMPT_TOKENS) / 1000  # for one review
    is_foreign = facts_of(settings.model).name == MULTILINGUAL_ENCODER
    judges = [MULTILINGUAL_JUDGE] if is_foreign else [budget.judge, budget.small_judge]
    costs = thousands * np.array([facts_of(judge).cost for judge in judges if judge])
    usual = costs * (_USUAL_JUDGED + _USUAL_JUDGED_SHARE * work.reviews)
    allowed = usual.clip(LEAST_SHARE * seconds, seconds)
    spent = (costs * work.reviews).clip(max=allowed if work.trainable else ALONE * seconds)
    return 4 + float(spent.sum()) * 1000 / (_MULTILINGUAL_JUDGE_RATE if is_foreign else _JUDGE_RATE)


def _has_late_suspects(work: Workload, settings: Settings) -> bool:
    return _tunes(work, settings) and work.tokens > settings.budget.learning_tokens


@stage("second_opinion", "Having the judge read the suspects", _judge_seconds)
def ask_judges(job: RankingJob, progress: Progress) -> None:
    """Has the judges read the suspects, unless they find that the labels are no ratings."""
    ranking, settings = job.ranking, job.ranking.settings
    panel = ranking.panel
    assert panel
    if not panel.find_direction():
        if settings.judge == AUTOMATIC:
            raise StarlintError(
                f"{direction.UNRELATED} Choose the column that holds the ratings. To audit these "
                f"labels all the same, name a judge, such as {MULTILINGUAL_JUDGE}."
            )
        job.runtime.notes.append(f"{direction.UNRELATED} Or the judge can't read these texts.")
    is_first = _has_late_suspects(ranking.workload, settings)
    seconds = settings.budget.judge_seconds * (1 - is_first * _LATE_JUDGE_SHARE)
    ranking.leans = panel.consult(ranking.leans, ranking.folds, seconds, progress)
    ranking.backwards, ranking.panel = panel.backwards, panel if is_first else None
    job.runtime.notes.extend(panel.notes(ranking.leans))


@stage(
    "late_opinion",
    "Having the judge read the tuned model's suspects",
    lambda work, settings: _LATE_JUDGE_SHARE * _judge_seconds(work, settings),
    when=_has_late_suspects,
)
def ask_judges_again(job: RankingJob, progress: Progress) -> None:
    """Has the judges read the suspects that only the word model had read before."""
    ranking, seconds = job.ranking, _LATE_JUDGE_SHARE * job.ranking.settings.budget.judge_seconds
    assert ranking.panel
    ranking.leans = ranking.panel.consult(ranking.leans, ranking.folds, seconds, progress)
    ranking.panel = None  # Frees their memory.


@Stage
def store_ranking(job: AuditJob, progress: Progress) -> None:
    """Writes `SCORES`, and what is needed to load the audited model again."""
    audit, ranking = job.audit, job.ranking
    if ranking.outputs and ranking.model:
        save_tuning(audit, ranking.model)
    elif ranking.outputs:
        audit.results.write(MODEL_WEIGHTS, {"backwards": np.array(ranking.outputs.backwards)})
    # An audit that is run again keeps its surprise scores until the new ones are there.
    earlier = audit.results.find(SCORES)
    audit.results.write(SCORES, ranking.scores(None if earlier is None else earlier.sort_index()))


@stage(
    "other_activations",
    "The queue is final. Reading the other reviews for the map and for surprise",
    lambda work, settings: _reading_seconds(work, settings)[1],
    when=has_model,
)
def read_the_rest(job: AuditJob, progress: Progress) -> None:
    """Has the model read the reviews that the queue did not wait for, and stores all outputs."""
    runtime, ranking = job.runtime, job.ranking
    assert ranking.outputs
    inputs = job.reviews, ranking.outputs, ranking.settings.seed
    ranking.outputs = tuning.read_the_rest(runtime, *inputs, progress)
    tuning.save_outputs(runtime, job.audit, job.reviews, ranking.outputs, ranking.held_out)


@stage(
    "surprise",
    "Scoring surprise",
    lambda work, settings: 1 + min(work.reviews, MOST_ENCODED) / 3000,
    when=has_model,
)
def score_surprise(job: AuditJob, progress: Progress) -> None:
    """Adds DSA and RDE to `SCORES`, for each half of the reviews against the other half."""
    runtime, outputs, seed = job.runtime, job.ranking.outputs, job.ranking.settings.seed
    assert outputs
    given = job.reviews.given[outputs.rows]
    halves = assign_folds(job.reviews.copy_groups, job.reviews.given, seed)[outputs.rows] % 2
    scores = pd.DataFrame(np.nan, job.reviews.index[outputs.rows], list(MEASURES))
    for half in (0, 1):
        for measure in MEASURES:
            inputs = measure, outputs.arrays["tuned"], given, outputs.high, halves == half, seed
            try:
                found = runtime.cache.arrays(surprise_on_given_side, *inputs)
                scores.loc[halves == half, measure] = found["scores"]
            except TooFewReviews as error:
                runtime.notes.append(f"{error} It was left out for half of the reviews.")
        progress((half + 1) / 2)
    job.audit.results.write(SCORES, job.ranking.scores(scores.reindex(job.reviews.index)))

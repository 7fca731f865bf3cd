"""The stages that attack the audited model.

Each stores its results piece by piece, so the charts fill in while it runs, and a job that is
stopped loses one piece at most.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import AuditedModel, CachedModel
from starlint.core.models.catalogue import facts_of
from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import FOLDS, HELD_OUT_FOLDS
from starlint.core.progress import Progress, no_progress, part
from starlint.core.robustness import logs
from starlint.core.robustness.catalogue import (
    DEFAULT_OPTIONS,
    IMPORTED,
    TYPO_COUNTS,
    AttackOptions,
    attack_named,
    require_typed_review,
)
from starlint.core.robustness.length import length_effect
from starlint.core.robustness.outcomes import outcome_table
from starlint.core.robustness.perturbations import Perturbation, build_perturbations, perturb
from starlint.core.robustness.probe import probe_text
from starlint.core.robustness.search import build_recipe, search
from starlint.core.settings import Settings
from starlint.core.store import results
from starlint.core.store.attacks import store_requested
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import PROBE, Results

from .audited import audited_model
from .detection import run_first_detectors
from .map import update_maps
from .stage import Job, Workload, has_model, stage
from .target import Target, find_target, read_reference, recipe_key

AttackPiece = Callable[[pd.DataFrame, Progress], pd.DataFrame]

# About three seconds of typos.
_PIECE_TOKENS = 1500
# The audit's own attack stops when the curve's 95% band is this wide on average.
_ENOUGH_WIDTH = 0.08
# It must also have this many successes, to test the detectors on.
_ENOUGH_SUCCESSES = 200
_LOG_LINES_PER_PIECE = 100
# A search reads each review dozens of times, so by default it gets this share of the budget.
_SEARCHED_SHARE = 1 / 8
# Tokens of reviews attacked in a second on two AVX2 cores; the tracker soon measures the pace.
_READ_RATE = 2500
# The same for a search.
_SEARCH_RATE = 100
# Most of it goes into fitting RDE's robust covariance.
_DETECTOR_SECONDS = 3


def _typo_seconds(work: Workload, settings: Settings) -> float:
    tokens = min(work.tokens * HELD_OUT_FOLDS / FOLDS, settings.budget.attacked_tokens)
    reading = (len(TYPO_COUNTS) + 1) * tokens * facts_of(settings.model).cost / _READ_RATE
    return _DETECTOR_SECONDS + reading


@stage("attacks", "Attacking the model with typos", _typo_seconds, has_model)
def attack_with_typos(job: Job, progress: Progress) -> None:
    """Writes `ATTACKS` for typos and for contractions, and tests DSA and RDE on them."""
    runtime, audit = job.runtime, job.audit
    target = find_target(runtime, audit)
    attack_piece = _perturbing(runtime, target, ["typos", "contractions"], DEFAULT_OPTIONS)
    for outcomes in _in_pieces(target.sample(), attack_piece, _typos_suffice, progress):
        for name, own in outcomes.groupby("attack"):
            audit.results.write(results.ATTACKS.of(name), own.reset_index(drop=True))
    run_first_detectors(audit, target)


def _typos_suffice(outcomes: pd.DataFrame) -> float:
    """How far the outcomes go towards a narrow band on the curve, and a test of the detectors."""
    typos = outcomes[outcomes["attack"] == "typos"]
    if typos.empty or (curve := length_effect(typos).curve) is None:
        return 0
    # A band narrows with the root of the number of reviews.
    narrow = (_ENOUGH_WIDTH / (curve["high"] - curve["low"]).mean()) ** 2
    return min(narrow, typos["succeeded"].sum() / _ENOUGH_SUCCESSES)


def run_attack(runtime: Runtime, audit: AuditFolder, attack: str, **choices: Any) -> None:
    """The task: one named attack, with the choices of `AttackOptions`, or the pending log."""
    target = find_target(runtime, audit)
    if attack == IMPORTED:
        _check_log(runtime, audit.results, target.model)
        return
    audit.results.write(results.LAST_ATTACK, outcome_table([]))  # Or the last would pass for this.
    for outcomes in attack_target(runtime, target, attack, AttackOptions(**choices)):
        store_requested(audit.results, attack, outcomes)
    run_first_detectors(audit, target)
    update_maps(runtime, audit)


def attack_target(
    runtime: Runtime, target: Target, attack: str, options: AttackOptions
) -> Iterator[pd.DataFrame]:
    """Runs one named attack, and yields its `outcome_table` as it grows."""
    kind = attack_named(attack)
    options.check_for(attack)
    reviews = _requested_reviews(target, options, _SEARCHED_SHARE if kind.searches else 1)
    rate = (
        _SEARCH_RATE
        if kind.searches
        else _READ_RATE / (len(TYPO_COUNTS) if attack == "typos" else 1)
    )
    seconds = 10 + reviews["tokens"].sum() / rate
    if kind.searches:
        # How many reviews are attacked does not change what happens to each.
        each = replace(options, reviews=None, successes=None)
        searcher = _Searcher(target.model, attack, target.seed, each, recipe_key(attack, each))
        attack_piece: AttackPiece = partial(_search_piece, runtime, searcher)
    else:
        attack_piece = _perturbing(runtime, target, [attack], options)
    with runtime.tracker.step("attacks", f"Attacking the model: {kind.title}", seconds) as progress:
        yield from _in_pieces(reviews, attack_piece, partial(_asked_for, options), progress)


def run_function(
    runtime: Runtime, audit: AuditFolder, perturbation: Perturbation, options: AttackOptions
) -> None:
    """Runs a user's function. It can't be told from its next version, so nothing is cached."""
    target = find_target(runtime, audit)

    def attack_piece(piece: pd.DataFrame, progress: Progress) -> pd.DataFrame:
        return perturb(target.model.victim, piece, perturbation, target.model.rough)

    reviews = _requested_reviews(target, options, 1)
    for outcomes in _in_pieces(reviews, attack_piece, partial(_asked_for, options), no_progress):
        store_requested(audit.results, perturbation.attack, outcomes)
    run_first_detectors(audit, target)


def _asked_for(options: AttackOptions, outcomes: pd.DataFrame) -> float:
    return outcomes["succeeded"].sum() / options.successes if options.successes else 0


def _requested_reviews(target: Target, options: AttackOptions, share: float) -> pd.DataFrame:
    # Whoever asks for a number of successes lets the attack take as many reviews as that needs.
    reviews = target.sample(
        options.reviews or (len(target.reviews) if options.successes else None), share
    )
    if reviews.empty:
        raise StarlintError("The model gets no unseen review right, so none can be attacked.")
    return reviews


def _perturbing(
    runtime: Runtime, target: Target, attacks: list[str], options: AttackOptions
) -> AttackPiece:
    perturbations = [
        each for name in attacks for each in build_perturbations(name, target.seed, options)
    ]
    model = CachedModel(runtime.cache, target.model)
    return lambda piece, _: pd.concat(
        [perturb(model, piece, each, model.rough) for each in perturbations]
    )


@dataclass(frozen=True)
class _Searcher:
    model: AuditedModel
    attack: str
    seed: int
    options: AttackOptions
    recipe: list[str]
    """The `recipe_key`, which holds what the recipe reads from other files."""

    @cached_property
    def _search(self) -> Callable[..., pd.DataFrame]:
        recipe, model = build_recipe(self.attack, self.seed, self.options), self.model
        return partial(
            search, model.victim, recipe=recipe, queries=self.options.queries, rough=model.rough
        )

    def search(self, piece: pd.DataFrame, progress: Progress) -> pd.DataFrame:
        return self._search(piece, progress=progress)


def _search_piece(
    runtime: Runtime, searcher: _Searcher, piece: pd.DataFrame, progress: Progress
) -> pd.DataFrame:
    return runtime.cache.table(searcher.search, piece, progress=progress)


def _in_pieces(
    reviews: pd.DataFrame,
    attack_piece: AttackPiece,
    suffice: Callable[[pd.DataFrame], float],
    progress: Progress,
) -> Iterator[pd.DataFrame]:
    """All outcomes so far, after each piece. It stops early once `suffice` gives 1 for them."""
    pieces, attacked, done = [], 0, 0.0
    for _, piece in reviews.groupby(reviews["tokens"].cumsum() // _PIECE_TOKENS):
        end = min(1, done + len(piece) / len(reviews))
        pieces.append(attack_piece(piece[["model_text", "side"]], part(progress, done, end)))
        yield (outcomes := pd.concat(pieces, ignore_index=True))
        attacked += len(piece)
        enough = suffice(outcomes)
        done = min(1, max(done, attacked / len(reviews), enough))
        progress(done)
        if enough >= 1:
            break


def _check_log(runtime: Runtime, stored: Results, model: AuditedModel) -> None:
    """Writes `IMPORTED_ATTACKS` for each attack in the pending log, and their sizes."""
    log = stored.find(results.PENDING_LOG)
    if log is None:
        raise StarlintError("This audit has no TextAttack log to check. Import the file again.")
    pieces = []
    with runtime.tracker.step(
        "log", "Checking the imported attacks", 10 + len(log) / 20
    ) as progress:
        for start in range(0, len(log), _LOG_LINES_PER_PIECE):
            pieces.append(
                runtime.cache.table(_recheck, model, log[start : start + _LOG_LINES_PER_PIECE])
            )
            progress(min(1, (start + _LOG_LINES_PER_PIECE) / len(log)))
    outcomes, sizes = pd.concat(pieces, ignore_index=True), log.groupby("attack").size()
    for name in sizes.index:
        own = outcomes[outcomes["attack"] == name].reset_index(drop=True)
        stored.write(results.IMPORTED_ATTACKS.of(name), own)
    counts = pd.concat([stored.find(results.LOG_COUNTS), sizes.to_frame("lines")])
    stored.write(results.LOG_COUNTS, counts[~counts.index.duplicated(keep="last")])


def _recheck(model: AuditedModel, lines: pd.DataFrame) -> pd.DataFrame:
    return logs.recheck(model.victim, lines)


def run_probe(runtime: Runtime, audit: AuditFolder, text: str, attack: str) -> None:
    """The task. `read_probe` gives its result."""
    require_typed_review(text)
    reference, model = read_reference(audit), audited_model(runtime, audit)
    with runtime.tracker.step("probe", "Attacking your review", 15):
        audit.results.write(PROBE, probe_text(model.victim, reference, text, attack))

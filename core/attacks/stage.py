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
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress, part
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import Results
from starlint.core.store.tracker import Step

from . import logs
from .alarms import record_alarms
from .catalogue import DEFAULT_OPTIONS, AttackOptions, attack_named
from .length import length_effect
from .outcomes import IMPORTED
from .perturbations import Perturbation, build_perturbations, perturb
from .search import build_recipe, recipe_key, search
from .suspects import attack_suspects
from .target import Target, find_target

AttackPiece = Callable[[pd.DataFrame, Progress], pd.DataFrame]

_PIECE_TOKENS = 1500
# The audit's own attack stops when the curve's 95% band is this wide on average, with this many.
_ENOUGH_WIDTH, _ENOUGH_SUCCESSES = 0.08, 200
_LOG_LINES_PER_PIECE = 100
# A search reads each review dozens of times, so by default it gets this share of the budget.
_SEARCHED_SHARE = 1 / 8
# Tokens of reviews attacked in a second on two AVX2 cores; the tracker soon measures the pace.
_READ_RATE, _SEARCH_RATE = 2500, 100


def attack_with_typos(runtime: Runtime, audit: AuditFolder) -> None:
    """The audit's own stage: writes `ATTACKS` for typos and for contractions."""
    target = find_target(runtime, audit)
    attack_piece = _perturbing(runtime, target, ["typos", "contractions"], DEFAULT_OPTIONS)
    for outcomes in _in_pieces(runtime, target.sample(), attack_piece, _typos_suffice):
        for name, own in outcomes.groupby("attack"):
            audit.results.write(results.ATTACKS.of(name), own.reset_index(drop=True))
    measure_robustness(runtime, audit)


def _typos_suffice(outcomes: pd.DataFrame) -> float:
    """How far the outcomes go towards a narrow band on the curve, and a test of the detectors."""
    typos = outcomes[outcomes["attack"] == "typos"]
    if typos.empty or (curve := length_effect(typos).curve) is None:
        return 0
    # A band narrows with the root of the number of reviews.
    narrow = (_ENOUGH_WIDTH / (curve["high"] - curve["low"]).mean()) ** 2
    return min(narrow, typos["succeeded"].sum() / _ENOUGH_SUCCESSES)


def measure_robustness(runtime: Runtime, audit: AuditFolder) -> None:
    """Finds what follows from the attacks. It is a task too, for audits that lack these results."""
    record_alarms(audit)
    attack_suspects(runtime, audit)


def run_attack(runtime: Runtime, audit: AuditFolder, attack: str, **choices: Any) -> None:
    """The task: one named attack, with the choices of `AttackOptions`, or the pending log."""
    target = find_target(runtime, audit)
    if attack == IMPORTED:
        _check_log(runtime, audit.results, target.model)
        return
    for outcomes in attack_target(runtime, target, attack, AttackOptions(**choices)):
        audit.results.write(results.REQUESTED_ATTACKS.of(attack), outcomes)
    record_alarms(audit)


def attack_target(
    runtime: Runtime, target: Target, attack: str, options: AttackOptions
) -> Iterator[pd.DataFrame]:
    """Runs one named attack, and yields its `outcome_table` as it grows."""
    kind = attack_named(attack)
    options.check_for(attack)
    reviews = _requested_reviews(target, options, _SEARCHED_SHARE if kind.searches else 1)
    rate = _SEARCH_RATE if kind.searches else _READ_RATE / (5 if attack == "typos" else 1)
    step = Step(f"Attacking the model: {kind.title}", 10 + reviews["tokens"].sum() / rate)
    runtime.tracker.plan({"attacks": step})
    if kind.searches:
        # How many reviews are attacked does not change what happens to each.
        each = replace(options, reviews=None, successes=None)
        searcher = _Searcher(target.model, attack, target.seed, each, recipe_key(attack, each))
        attack_piece: AttackPiece = partial(_search_piece, runtime, searcher)
    else:
        attack_piece = _perturbing(runtime, target, [attack], options)
    return _in_pieces(runtime, reviews, attack_piece, partial(_asked_for, options))


def run_function(
    runtime: Runtime, audit: AuditFolder, perturbation: Perturbation, options: AttackOptions
) -> None:
    """Runs a user's function. It can't be told from its next version, so nothing is cached."""
    target = find_target(runtime, audit)
    runtime.tracker.plan({"attacks": Step("Attacking the model", 1)})

    def attack_piece(piece: pd.DataFrame, progress: Progress) -> pd.DataFrame:
        return perturb(target.model.victim, piece, perturbation, target.model.rough)

    reviews = _requested_reviews(target, options, 1)
    for outcomes in _in_pieces(runtime, reviews, attack_piece, partial(_asked_for, options)):
        audit.results.write(results.REQUESTED_ATTACKS.of(perturbation.attack), outcomes)
    record_alarms(audit)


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
    exact, rough = (CachedModel(runtime.cache, target.model, low) for low in (False, True))
    return lambda piece, _: pd.concat([perturb(exact, piece, one, rough) for one in perturbations])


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
    runtime: Runtime,
    reviews: pd.DataFrame,
    attack_piece: AttackPiece,
    suffice: Callable[[pd.DataFrame], float],
) -> Iterator[pd.DataFrame]:
    """All outcomes so far, after each piece. It stops early once `suffice` gives 1 for them."""
    pieces, attacked, done = [], 0, 0.0
    with runtime.tracker.stage("attacks") as progress:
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
    runtime.tracker.plan({"log": Step("Checking the imported attacks", 10 + len(log) / 20)})
    pieces = []
    with runtime.tracker.stage("log") as progress:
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

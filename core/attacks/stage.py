"""The stages that attack the audited model. Each stores its results piece by piece, so the
charts fill in while it runs, and a job that is stopped loses one piece at most."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.quality import rightly_classified
from starlint.core.models.run import Run
from starlint.core.progress import Progress, part
from starlint.core.store.tracker import Step

from . import logs
from .catalogue import ATTACKS, AttackOptions, require_known
from .engines import find_engine
from .outcomes import IMPORTED, LOG_COUNTS, PENDING_LOG, outcome_table, table_name
from .perturbations import Perturbation, named_perturbations, perturb
from .recipes import build_recipe, recipe_key
from .search import search
from .target import Remembered, find_target

AttackPiece = Callable[[pd.DataFrame, Progress], pd.DataFrame]

_PIECE_TOKENS = 1500
_LOG_LINES_PER_PIECE = 100
# A search reads each review dozens of times, so by default it gets this share of the budget.
_SEARCHED_SHARE = 1 / 8
# Tokens of reviews attacked in a second on two AVX2 cores; the tracker soon measures the pace.
_READ_RATE, _SEARCH_RATE = 2500, 100


def choose_targets(run: Run, reviews: int | None = None, share: float = 1) -> pd.DataFrame:
    """A random sample of the held-out reviews that the model gets right.

    It has `reviews` of them, or else fills `share` of the budget. A larger one extends a smaller.
    """
    right, seed = rightly_classified(find_target(run).predictions), run.settings.seed
    targets = run.reviews[["model_text"]].assign(side=run.leans > 0, tokens=run.token_estimates)
    targets = targets[targets.index.isin(right.index[right])].drop_duplicates("model_text")
    # A text's lot depends on no other text, so next month's export attacks mostly the same ones.
    lots = pd.util.hash_array(targets["model_text"].to_numpy(object), hash_key=f"{seed:016}")
    targets = targets.iloc[lots.argsort()]
    if reviews:
        return targets[:reviews]
    return targets[targets["tokens"].cumsum() <= share * run.settings.budget.attacked_tokens]


def attack(run: Run) -> None:
    """The audit's own stage: writes a table `attack-NAME` for typos and for contractions."""
    options = AttackOptions()
    attack_piece = _perturbing(run, ["typos", "contractions"], options)
    _in_pieces(run, choose_targets(run), attack_piece, options)


def run_attack(run: Run, attack: str, **choices: Any) -> None:
    """The task: one named attack, with the choices of `AttackOptions`, or the pending log."""
    if attack == IMPORTED:
        _check_log(run)
        return
    require_known(attack)
    options, kind = AttackOptions(**choices), ATTACKS[attack]
    options.check_for(attack)
    share = _SEARCHED_SHARE if kind.searches else 1
    targets = _some_targets(run, options, share)
    rate = _SEARCH_RATE if kind.searches else _READ_RATE / (5 if attack == "typos" else 1)
    step = Step(f"Attacking the model: {kind.title}", 10 + targets["tokens"].sum() / rate)
    run.tracker.plan({"attacks": step})
    attack_piece = (
        _searching(run, attack, options) if kind.searches else _perturbing(run, [attack], options)
    )
    _in_pieces(run, targets, attack_piece, options, replaces=attack)


def run_function(run: Run, perturbation: Perturbation, options: AttackOptions) -> None:
    """A user's function can't be told from its next version, so nothing of it is cached."""
    targets, victim = _some_targets(run, options, 1), find_target(run).load()
    run.tracker.plan({"attacks": Step("Attacking the model", 1)})

    def attack_piece(piece: pd.DataFrame, progress: Progress) -> pd.DataFrame:
        return perturb(victim, piece, perturbation)

    _in_pieces(run, targets, attack_piece, options, replaces=perturbation.attack)


def _some_targets(run: Run, options: AttackOptions, share: float) -> pd.DataFrame:
    # Whoever asks for a number of successes lets the attack take as many reviews as that needs.
    reviews = options.reviews or (len(run.reviews) if options.successes else None)
    targets = choose_targets(run, reviews, share)
    if targets.empty:
        raise StarlintError("The model gets no held-out review right, so none can be attacked.")
    return targets


def _perturbing(run: Run, attacks: list[str], options: AttackOptions) -> AttackPiece:
    seed, engine = run.settings.seed, find_engine(options.engine)
    perturbations = [p for a in attacks for p in named_perturbations(a, seed, options.rate, engine)]
    target = find_target(run)
    victim = Remembered(run.cache, target.key, target.load)
    return lambda piece, _: pd.concat([perturb(victim, piece, each) for each in perturbations])


def _searching(run: Run, attack: str, options: AttackOptions) -> AttackPiece:
    chosen = (attack, run.settings.seed, options.vectors)
    target = find_target(run)
    key = (target.key, recipe_key(*chosen), options.queries)

    @cache
    def searcher() -> Callable[..., pd.DataFrame]:
        from .int8_victim import scout_for

        recipe, victim = build_recipe(*chosen), target.load()
        scout = scout_for(victim)
        return partial(search, victim, recipe=recipe, queries=options.queries, scout=scout)

    return lambda piece, progress: run.cache.table(
        "search-3", (key, piece.reset_index()), lambda: searcher()(piece, progress=progress)
    )


def _in_pieces(
    run: Run,
    targets: pd.DataFrame,
    attack_piece: AttackPiece,
    options: AttackOptions,
    replaces: str | None = None,
) -> None:
    found, reviews, done = [], 0, 0.0
    with run.tracker.stage("attacks") as progress:
        for _, piece in targets.groupby(targets["tokens"].cumsum() // _PIECE_TOKENS):
            end = min(1, done + len(piece) / len(targets))
            found.append(attack_piece(piece[["model_text", "side"]], part(progress, done, end)))
            outcomes = pd.concat(found, ignore_index=True)
            for name, own in outcomes.groupby("attack"):
                run.audit.write_table(table_name(name), own.reset_index(drop=True))
            reviews += len(piece)
            enough = outcomes["succeeded"].sum() / options.successes if options.successes else 0
            done = min(1, max(reviews / len(targets), enough))
            progress(done)
            if enough >= 1:
                break
    if replaces and outcomes.empty:
        run.audit.write_table(table_name(replaces), outcome_table([]))


def _check_log(run: Run) -> None:
    """Writes a table `imported-NAME` for each attack in the log, and their sizes."""
    target = find_target(run)
    log = run.audit.table(PENDING_LOG)
    if log is None:
        raise StarlintError("This audit has no TextAttack log to check. Import the file again.")
    run.tracker.plan({"log": Step("Checking the imported attacks", 10 + len(log) / 20)})

    def check(piece: pd.DataFrame) -> pd.DataFrame:
        inputs = (target.key, piece.reset_index())
        return run.cache.table("recheck-1", inputs, lambda: logs.recheck(target.load(), piece))

    found = []
    with run.tracker.stage("log") as progress:
        for start in range(0, len(log), _LOG_LINES_PER_PIECE):
            found.append(check(log[start : start + _LOG_LINES_PER_PIECE]))
            progress(min(1, (start + _LOG_LINES_PER_PIECE) / len(log)))
    outcomes, sizes = pd.concat(found, ignore_index=True), log.groupby("attack").size()
    for name in sizes.index:
        own = outcomes[outcomes["attack"] == name].reset_index(drop=True)
        run.audit.write_table(table_name(name, IMPORTED), own)
    counts = pd.concat([run.audit.table(LOG_COUNTS), sizes.to_frame("lines")])
    run.audit.write_table(LOG_COUNTS, counts[~counts.index.duplicated(keep="last")])

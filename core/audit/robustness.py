"""The part of `Audit` that attacks the audited model and tests the detectors."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import pandas as pd

from starlint.core.analysis.robustness import (
    Moves,
    Robustness,
    SuspectSurvival,
    background_points,
    clearest_moves,
    shortest_successes,
    typo_robustness,
)
from starlint.core.errors import StarlintError
from starlint.core.jobs import runner
from starlint.core.robustness.catalogue import (
    ATTACKS,
    ENGINES,
    IMPORTED,
    LEAST_QUERIES,
    MAX_TYPED_CHARACTERS,
    PROBE_ATTACK,
    QUERIES,
    SEARCHING_ATTACKS,
    TYPO_RATE,
    AttackOptions,
    attack_named,
    require_typed_review,
    vectors_path,
)
from starlint.core.robustness.detection import EVADER, EVASION_REVIEWS, Detection, DetectionOptions
from starlint.core.robustness.length import LengthEffect, length_effect
from starlint.core.robustness.logs import read_log
from starlint.core.robustness.outcomes import (
    RATE_COLUMNS,
    Probe,
    TextPrediction,
    attack_title,
    rates_by_name,
    success_rates,
    with_originals,
)
from starlint.core.robustness.perturbations import TextFunction, function_perturbation
from starlint.core.store import results
from starlint.core.store.attacks import (
    attack_outcomes,
    left_out,
    mask_outcomes,
    read_detection,
    read_probe,
)
from starlint.core.store.folder import AuditFolder
from starlint.core.store.maps import placed_attacks
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.evaluation import (
    ENOUGH_SUCCESSES,
    FALSE_POSITIVE_RATE,
    PROTOCOLS,
    AttackVsClean,
)

from .base import AnyPath
from .jobs import AUDIT, JobsPart

# What pages and commands take from here, besides the classes below.
__all__ = [
    "ATTACKS",
    "DETECTORS",
    "ENGINES",
    "ENOUGH_SUCCESSES",
    "EVADER",
    "EVASION_REVIEWS",
    "FALSE_POSITIVE_RATE",
    "LEAST_QUERIES",
    "MAX_TYPED_CHARACTERS",
    "PROBE_ATTACK",
    "PROTOCOLS",
    "QUERIES",
    "RATE_COLUMNS",
    "SEARCHING_ATTACKS",
    "TYPO_RATE",
    "AttackVsClean",
    "Detection",
    "LengthEffect",
    "Moves",
    "Robustness",
    "SuspectSurvival",
    "TextPrediction",
]


@dataclass(frozen=True)
class AttackRun:
    """What one run of an attack came to."""

    rates: pd.DataFrame
    """Its `success_rates`."""
    notes: list[str]


@dataclass(frozen=True)
class LastRun:
    """The last attack that was asked for, as far as it has come."""

    totals: pd.DataFrame
    """One line of `success_rates`, or none if no review has been attacked."""
    effect: LengthEffect | None
    examples: pd.DataFrame
    """Its `shortest_successes`, masked."""
    engines: list[str]
    backwards: bool


@dataclass(frozen=True)
class AttacksView:
    """All that the Attacks page draws."""

    totals: pd.DataFrame
    """Each attack's `success_rates` and `title`, the strongest first."""
    logs: pd.DataFrame
    """The lines of `totals` that come from logs."""
    notes: list[str]
    engines: list[str]
    """What made the typos. Older audits did not record it."""
    typos: pd.DataFrame
    """The outcomes of `typos`."""
    typo_rates: pd.DataFrame
    """Their `success_rates`, for each number of typos."""
    examples: pd.DataFrame
    """Each attack's `shortest_successes`, masked."""
    robustness: Robustness | None
    moves: Moves | None
    backwards: bool
    """Whether the high side of the scale is the complaints'."""


class RobustnessPart(JobsPart):
    @property
    def attacks(self) -> pd.DataFrame:
        """How often each attack fooled the tuned model; empty if none was run."""
        outcomes = attack_outcomes(self._store)
        if outcomes is None:
            return pd.DataFrame(columns=RATE_COLUMNS)
        return success_rates(outcomes)[RATE_COLUMNS]

    @property
    def robustness(self) -> Robustness | None:
        """What typos do to the model and to the queue; None if it has not been attacked."""
        outcomes = attack_outcomes(store := self._store)
        return None if outcomes is None else _robustness(store, outcomes)

    @property
    def attacks_view(self) -> AttacksView | None:
        """All that the Attacks page draws; None until there are attacks."""
        return self._load(_attacks_view)

    @property
    def last_run(self) -> LastRun | None:
        """The last attack on the audit's reviews that was asked for; None if none was."""
        return self._load(_last_run)

    @property
    def is_attacking(self) -> bool:
        """Whether a job is at work that may add to the attacks."""
        return (status := self.active_task) is not None and status.task in (AUDIT, "attack")

    @property
    def last_probe(self) -> Probe | None:
        """The result of the last `attack_text`."""
        return self._load(read_probe)

    @property
    def detection(self) -> Detection | None:
        """The last test of the detectors; None if there was none."""
        return self._load(read_detection)

    @property
    def can_detect(self) -> bool:
        """Whether there is a tuned model, and attacks on it to test the detectors on."""
        has_model = self._store.results.has(results.PREDICTIONS)
        return has_model and self._load(attack_outcomes, True) is not None

    def attack(
        self,
        attack: str | TextFunction = "typos",
        *,
        reviews: int | None = None,
        successes: int | None = None,
        queries: int = QUERIES,
        rate: float = TYPO_RATE,
        vectors: AnyPath | None = None,
        engine: str | None = None,
        log: AnyPath | None = None,
    ) -> pd.DataFrame:
        """Runs a named attack or a function that changes a text, and returns its rates.

        A quick audit becomes a standard one first, as it has no model to attack.

        Args:
            attack: One of `ATTACKS`, or a function from a text to a text or a list of texts.
            reviews: How many reviews to attack. By default the audit's effort decides.
            successes: Go on until there are this many.
            queries: The most texts that a search has the model read for one review.
            rate: Typos per word, for `typo-rate`.
            vectors: A file of word vectors, for `textfooler` and `tf-adj`.
            engine: What makes typos and contractions: one of `ENGINES`. By default it is
                CheckList, if that is installed.
            log: A TextAttack log, whose successes are checked in place of an attack.
        """
        choices = {"reviews": reviews, "successes": successes, "queries": queries, "rate": rate}
        run = self.run_attack(attack, log=log, vectors=vectors, engine=engine, **choices)
        return run.rates[RATE_COLUMNS]

    def run_attack(
        self,
        attack: str | TextFunction = "typos",
        *,
        log: AnyPath | None = None,
        vectors: AnyPath | None = None,
        engine: str | None = None,
        **choices: Any,
    ) -> AttackRun:
        """As `attack`, with all the figures of the run and its notes."""
        path = vectors_path(vectors) if vectors else None
        options = AttackOptions(vectors=path, engine=engine, **choices)
        is_plain = options in (AttackOptions(), AttackOptions(engine=ENGINES[0]))
        if log and not (attack == "typos" and is_plain):
            raise StarlintError("A log is checked as it is. Give it without an attack or options.")
        rates = self._import_log(Path(log)) if log else self._attack(attack, options)
        notes = left_out(self._store, rates["attack"].unique())
        if self.left_out:
            notes.insert(0, "No model could be tuned, so the pretrained one was attacked.")
        return AttackRun(rates, notes)

    def start_log(self, content: bytes, name: str) -> None:
        """Checks a TextAttack log in the background, from the `content` of the file `name`."""
        self._submit(read_log(content, Path(name).stem))
        self.start("attack", attack=IMPORTED)

    def start_probe(self, text: str, attack: str) -> None:
        """As `attack_text`, in the background."""
        require_typed_review(text)
        self.start("probe", text=text, attack=attack)

    def attack_text(self, text: str, attack: str = PROBE_ATTACK) -> Probe:
        """Attacks a review of your own, and says what the model makes of it before and after."""
        require_typed_review(text)
        attack_named(attack)
        self._require_model()
        self._run("probe", text=text, attack=attack)
        return cast(Probe, read_probe(self._store))

    def detect(
        self,
        *,
        false_positive_rate: float = FALSE_POSITIVE_RATE,
        evade: str | None = None,
        attack: str = EVADER,
        reviews: int = EVASION_REVIEWS,
    ) -> Detection:
        """Tests every detector on the attacks that succeeded, unless that has been done.

        Args:
            false_positive_rate: The share of clean texts that a detector may flag.
            evade: A detector's name. `attack` is then first run blind to it and knowing it.
            attack: One of `SEARCHING_ATTACKS`.
            reviews: How many reviews the evading attack takes.
        """
        options = DetectionOptions(false_positive_rate, evade, attack, reviews)
        self._require_model()
        detection = read_detection(self._store)
        if evade or detection is None or not detection.is_current:
            self._run("detect", **asdict(options))
            detection = cast(Detection, read_detection(self._store))
        return detection.at(false_positive_rate)

    def _attack(self, attack: str | TextFunction, options: AttackOptions) -> pd.DataFrame:
        function = function_perturbation(attack) if callable(attack) else None
        name = function.attack if function else str(attack)
        if not function:
            attack_named(name)
        options.check_for(name)
        self._require_model()
        if function:  # Outside `runner.run`, which stores a job's options to resume it.
            from starlint.core.jobs.attacks import run_function

            (store := self._store).require_writable()
            with store.tasks.claim(), runner.runtime_for(store) as runtime:
                run_function(runtime, store, function, options)
        else:
            self._run("attack", attack=name, **asdict(options))
        return rates_by_name(self._store.results.read(results.LAST_ATTACK), [name])

    def _import_log(self, path: Path) -> pd.DataFrame:
        """Checks the successes in a TextAttack log on the audited model."""
        if not (path := path.expanduser()).is_file():
            raise StarlintError(f"There is no log at {path}. Check the path.")
        log = read_log(path.read_bytes(), path.stem)
        self._require_model()
        self._submit(log)
        self._run("attack", attack=IMPORTED)
        names, stored = log["attack"].unique().tolist(), self._store.results
        checked = [stored.read(results.IMPORTED_ATTACKS.of(name)) for name in names]
        return rates_by_name(pd.concat(checked, ignore_index=True), names)

    def _submit(self, log: pd.DataFrame) -> None:
        (store := self._store).require_writable()
        store.results.write(results.PENDING_LOG, log)


def _attacks_view(store: AuditFolder) -> AttacksView | None:
    if (outcomes := attack_outcomes(store, imported=True)) is None:
        return None
    totals = success_rates(outcomes, by=("attack",)).sort_values("success_rate", ascending=False)
    own, typos = outcomes[~outcomes["imported"]], outcomes[outcomes["attack"] == "typos"]
    robustness = _robustness(store, own)
    return AttacksView(
        totals.assign(title=totals["attack"].map(attack_title)),
        totals[~totals["attack"].isin(own["attack"])],
        left_out(store, totals["attack"].tolist()),
        _engines(typos),
        typos,
        success_rates(typos),
        _examples(store, outcomes),
        robustness,
        _moves(store, own) if robustness else None,
        store.scale.backwards,
    )


def _last_run(store: AuditFolder) -> LastRun | None:
    if (outcomes := store.results.find(results.LAST_ATTACK)) is None:
        return None
    return LastRun(
        success_rates(outcomes, by=("attack",)),
        length_effect(outcomes) if len(outcomes) else None,
        _examples(store, outcomes),
        _engines(outcomes),
        store.scale.backwards,
    )


def _examples(store: AuditFolder, outcomes: pd.DataFrame) -> pd.DataFrame:
    return mask_outcomes(store, shortest_successes(with_originals(outcomes, store.reviews())))


def _engines(outcomes: pd.DataFrame) -> list[str]:
    return outcomes.reindex(columns=["engine"])["engine"].dropna().unique().tolist()


def _robustness(store: AuditFolder, outcomes: pd.DataFrame) -> Robustness | None:
    stored = store.results
    return typo_robustness(
        outcomes,
        store.reviews()["model_text"],
        int(stored.read(results.SCORES)["suspect"].sum()),
        stored.find(results.SUSPECT_TYPOS),
        stored.find(results.ALARMS),
    )


def _moves(store: AuditFolder, outcomes: pd.DataFrame) -> Moves | None:
    if (placed := placed_attacks(store, outcomes)) is None:
        return None
    stored, reviews = store.results, store.reviews()
    high = stored.read(results.PREDICTIONS)["high"]
    moves = clearest_moves(placed, outcomes, high, stored.find(results.ALARMS))
    points = background_points(stored.read(results.MAP))
    sides = store.reading.scale.side(reviews.loc[points.index, "rating"].to_numpy())
    return Moves(mask_outcomes(store, with_originals(moves, reviews)), points.assign(side=sides))

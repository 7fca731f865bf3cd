"""How a stage of an audit is declared: its label, its cost, when it runs and what it does."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import psutil
import pyarrow as pa

from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import why_untrainable
from starlint.core.progress import Step, no_progress
from starlint.core.reviews.records import Reviews
from starlint.core.settings import Settings
from starlint.core.store.folder import AuditFolder


@dataclass(frozen=True)
class Workload:
    """What decides, beside the settings, which stages run and how long they take."""

    reviews: int
    tokens: float
    trainable: bool
    """Whether there are enough different reviews on each side of the scale to train on."""
    reuses_tuning: bool = False
    """Whether a tuned model is kept as it is from an earlier run or audit."""

    @classmethod
    def of(cls, reviews: Reviews) -> Self:
        return cls(len(reviews), reviews.tokens.sum(), not why_untrainable(reviews))


Cost = Callable[[Workload, Settings], float]
"""Seconds on two ordinary cores, with the models in place and nothing in the cache."""
Condition = Callable[[Workload, Settings], bool]


def always(work: Workload, settings: Settings) -> bool:
    """The condition of a stage that every audit runs."""
    return True


def has_model(work: Workload, settings: Settings) -> bool:
    """The condition of a stage that needs the audited model: a tuned one, or the user's own."""
    return work.trainable and bool(settings.budget.training_tokens)


@dataclass
class Job:
    """What a stage works on."""

    runtime: Runtime
    audit: AuditFolder

    @cached_property
    def reviews(self) -> Reviews:
        """The usable reviews on the scale as read. They are loaded once for all stages."""
        return Reviews(self.audit.reviews(), self.audit.reading.scale)

    @cached_property
    def sentences(self) -> dict[str, Any]:
        """The vector of each text that the sentence encoder has read in this job."""
        return {}


@dataclass(frozen=True)
class Stage:
    """One step of the pipeline. The `stage` decorator says what the fields are."""

    run: Callable[..., None]
    name: str = ""
    """Empty for a step that is too short to report."""
    label: str = ""
    seconds: Cost = lambda work, settings: 0
    when: Condition = always

    def __call__(self, runtime: Runtime, audit: AuditFolder, **options: Any) -> None:
        """Runs the stage alone, as a task on an audit that has finished its queue."""
        job, trainable = Job(runtime, audit), not (audit.summary() or {}).get("left_out")
        work = Workload(len(job.reviews), job.reviews.tokens.sum(), trainable)
        seconds = self.seconds(work, audit.settings)
        with runtime.tracker.step(self.name, self.label, seconds) as progress:
            self.run(job, progress, **options)


def stage(
    name: str, label: str, seconds: Cost, when: Condition = always
) -> Callable[[Callable[..., None]], Stage]:
    """Declares a function `(job, progress, **options)` to be a stage.

    Args:
        name: Its key under `seconds` in `summary.json`.
        label: What the progress bar says while it runs.
        seconds: Its cost. The time that an audit announces is the sum of these.
        when: Whether an audit runs it.
    """
    return partial(Stage, name=name, label=label, seconds=seconds, when=when)


def run_stages(stages: Sequence[Stage], job: Any, work: Workload, settings: Settings) -> None:
    """Runs those of the `stages` that this `work` and these `settings` call for, on the `job`."""
    tracker = job.runtime.tracker
    chosen = [each for each in stages if each.when(work, settings)]
    tracker.plan(planned_steps(chosen, work, settings))
    for each in chosen:
        with tracker.stage(each.name) if each.name else nullcontext(no_progress) as progress:
            each.run(job, progress)
        give_back_memory()


def give_back_memory() -> None:
    """Arrow and C each keep what they have freed, so a large audit's stages would add up."""
    pa.default_memory_pool().release_unused()
    if hasattr(psutil, "heap_trim"):  # Not with every C library.
        psutil.heap_trim()


def planned_steps(stages: Iterable[Stage], work: Workload, settings: Settings) -> dict[str, Step]:
    """The label and cost of each of the `stages` that this `work` runs with these `settings`."""
    return {
        each.name: Step(each.label, each.seconds(work, settings))
        for each in stages
        if each.name and each.when(work, settings)
    }

"""What an audit will cost before it starts: its time and its downloads."""

import pandas as pd

from starlint.core.models.checkpoint import megabytes_to_download
from starlint.core.ranking.judges import judge_names
from starlint.core.settings import THEME_ENCODERS, Settings

from .pipeline import PIPELINE
from .ranking import read_before_tuning, read_frozen
from .stage import Workload as Workload
from .stage import planned_steps

# Starting a process, its imports, and the steps that are too short to report.
_START_SECONDS = 12


def expected_seconds(work: Workload, settings: Settings, pace: float) -> float:
    """The whole audit's time on a processor, with the models in place and nothing in the cache.

    Args:
        work: The size of the reviews.
        settings: The effort and the models.
        pace: This machine's `progress.machine_pace`.
    """
    steps = planned_steps(PIPELINE, work, settings).values()
    return pace * (_START_SECONDS + sum(step.seconds for step in steps))


def downloads(work: Workload, settings: Settings, languages: pd.Series) -> dict[str, int]:
    """The default models that this audit would have to download, with their megabytes.

    Args:
        work: The size of the reviews.
        settings: The effort and the models.
        languages: Those of a sample of the reviews.
    """
    names = list(judge_names(settings, languages).values())
    if settings.as_is or planned_steps([read_frozen, read_before_tuning], work, settings):
        names.append(settings.model)
    if settings.model in THEME_ENCODERS:
        names.append(THEME_ENCODERS[settings.model])
    return {name: size for name in names if (size := megabytes_to_download(name))}

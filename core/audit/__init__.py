"""The one object through which Python, the commands and the dashboard use an audit."""

from .answers import AnswersPart
from .base import AnyPath
from .export import ExportPart
from .findings import FindingsPart
from .map import MapPart
from .model import ModelPart
from .queue import QueuePart
from .replies import RepliesPart
from .robustness import RobustnessPart
from .shipped import ShippedPart
from .themes import ThemesPart
from .verdicts import VerdictsPart


class Audit(
    QueuePart,
    FindingsPart,
    VerdictsPart,
    ThemesPart,
    MapPart,
    RepliesPart,
    AnswersPart,
    RobustnessPart,
    ModelPart,
    ExportPart,
    ShippedPart,
):
    """An audit's results. Get one from `audit` or `open_audit`.

    The members that docs/reference.md names are public. The others serve the commands and the
    dashboard, and may change.
    """


def open_audit(folder: AnyPath) -> Audit:
    """Opens an audit that the command, the dashboard or `audit` made. Nothing is computed."""
    return Audit(folder)

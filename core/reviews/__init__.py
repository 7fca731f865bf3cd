"""Files to a table of reviews: formats, columns, rating scales and dates."""

from .choices import Choices, ColumnsError, forget, remember
from .gathering import UnreadableFile
from .names import Column
from .read import read_export
from .records import Export, ParseReport
from .scale import Scale
from .unpacking import Source

__all__ = [
    "Choices",
    "Column",
    "ColumnsError",
    "Export",
    "ParseReport",
    "Scale",
    "Source",
    "UnreadableFile",
    "forget",
    "read_export",
    "remember",
]

"""Files to a table of reviews: formats, columns, rating scales and dates."""

from .choices import Choices, ColumnsError, forget, remember
from .export import Export, Reading
from .names import Column
from .read import read_export
from .scale import Scale
from .unpacking import Source

__all__ = [
    "Choices",
    "Column",
    "ColumnsError",
    "Export",
    "Reading",
    "Scale",
    "Source",
    "forget",
    "read_export",
    "remember",
]

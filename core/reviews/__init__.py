"""Files to a table of reviews: formats, columns, rating scales and dates."""

from .choices import Choices, ColumnsError, remember
from .export import Export, Reading
from .names import Column
from .read import read_export
from .scale import Scale

__all__ = [
    "Choices",
    "Column",
    "ColumnsError",
    "Export",
    "Reading",
    "Scale",
    "read_export",
    "remember",
]

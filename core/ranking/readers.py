"""What the ranking asks of a model that reads reviews."""

import os
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from starlint.core.errors import StarlintError
from starlint.core.settings import OWN_READER


class Reader(Protocol):
    """Reads what texts think, without having seen their ratings."""

    @property
    def languages(self) -> Container[str] | None:
        """The ISO 639 codes of those that it reads, or None for all."""

    @property
    def cost(self) -> float:
        """Processor seconds for a thousand tokens. The cheaper it is, the more it is given."""

    def read(self, texts: list[str]) -> ArrayLike:
        """Each text's lean, from -1 for a complaint to 1 for praise; NaN if it can't tell."""


OwnReader = Reader | Callable[[list[str]], ArrayLike]


@dataclass(frozen=True)
class FunctionReader:
    """A `Reader` made of a function, whose answers are checked."""

    function: Callable[[list[str]], ArrayLike]
    languages: Container[str] | None = None
    cost: float = 1
    second: "FunctionReader | None" = None
    """The same model asked in other words, for the texts that matter most."""

    def read(self, texts: list[str]) -> np.ndarray:
        answer = self.function(texts)
        try:
            leans = np.asarray(answer, dtype=float)
        except (TypeError, ValueError):
            leans = np.empty(0)
        if leans.shape != (len(texts),) or (np.abs(leans) > 1 + 1e-6).any():
            raise StarlintError(
                "A reader must give one number for each text: from -1 for a complaint to 1 for "
                "praise, or NaN if it can't tell."
            )
        return leans

    def reread(self, texts: list[str], first: np.ndarray) -> np.ndarray:
        """The mean of the `first` leans and those of the `second` reader, where it gives one."""
        again = self.second.read(texts) if self.second else first
        return np.where(np.isnan(again), first, (first + again) / 2)


def as_reader(own: Any) -> FunctionReader:
    """A user's reader, which may be a bare function or lack `languages` and `cost`."""
    if not callable(read := getattr(own, "read", own)):
        raise StarlintError(
            "The judge must be a model's name, a server's address, or a reader: a function from "
            "a list of texts to their leans, or an object with such a method `read`."
        )
    return FunctionReader(read, getattr(own, "languages", None), getattr(own, "cost", 1))


def name_of_judge(judge: str | os.PathLike[str] | OwnReader) -> tuple[str, Reader | None]:
    """A judge's name for the settings, and the reader itself if it is the caller's own."""
    if isinstance(judge, str | os.PathLike):
        return os.fspath(judge), None
    return OWN_READER + getattr(judge, "__name__", type(judge).__name__), as_reader(judge)


def readable(reader: Reader, languages: pd.Series) -> np.ndarray:
    if reader.languages is None:
        return np.ones(len(languages), bool)
    known = [language for language in languages.unique() if language in reader.languages]
    return languages.isin(known).to_numpy()


def has_words(texts: pd.Series) -> np.ndarray:
    """Models take a text without letters for mild praise, so none is given one."""
    return texts.str.replace(r"[:;=]-?D\b", "", regex=True).str.contains(r"\pL").to_numpy(bool)

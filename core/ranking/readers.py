"""What the ranking asks of a reader, and how it takes in the user's own."""

import os
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from starlint.core.errors import StarlintError
from starlint.core.reviews import Scale
from starlint.core.reviews.records import Reviews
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
    weight: float = 1
    """For a `second` reader: what its lean counts, against the first one's 1."""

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
        if not self.second:
            return first
        again, weight = self.second.read(texts), self.second.weight
        return np.where(np.isnan(again), first, (first + weight * again) / (1 + weight))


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
    """Whether the `reader` reads each of the `languages`."""
    if reader.languages is None:
        return np.ones(len(languages), bool)
    known = [language for language in languages.unique() if language in reader.languages]
    return languages.isin(known).to_numpy()


def has_words(texts: pd.Series) -> np.ndarray:
    """Models take a text without letters for mild praise, so none is given one."""
    return texts.str.replace(r"[:;=]-?D\b", "", regex=True).str.contains(r"\pL").to_numpy(bool)


# A regression may overshoot the scale a little. Further out, it is on another scale.
_FURTHEST_LEAN = 1.45


def predicted_leans(original: pd.DataFrame, column: str, reviews: Reviews) -> np.ndarray:
    """The leans of the `reviews` by the predictions in this `column` of the `original` table."""
    if column not in original:
        raise StarlintError(
            f"There is no column {column!r} with predictions. The columns are "
            f"{', '.join(map(str, original.columns))}."
        )
    return leans_of_predictions(original.loc[reviews.index, column], reviews.scale)


def leans_of_predictions(predictions: pd.Series, scale: Scale) -> np.ndarray:
    """From ratings on the file's scale, as numbers or in its own words. An empty one is NaN."""
    typed = predictions.astype("str").fillna("").str.strip()
    named = typed.map(dict(zip(scale.labels, scale.values(), strict=False))).astype(float)
    ratings = named.fillna(pd.to_numeric(typed.str.replace(",", "."), errors="coerce"))
    leans = scale.lean(ratings.to_numpy(float))
    if (wrong := (typed != "") & ~(np.abs(leans) <= _FURTHEST_LEAN)).any():
        raise StarlintError(
            f"Predictions must be ratings from {scale.low:g} to {scale.high:g}, or empty, and "
            f"one is {typed[wrong].iloc[0][:40]!r}."
        )
    return leans.clip(-1, 1)

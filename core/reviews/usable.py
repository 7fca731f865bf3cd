"""The usable reviews of an export, as the stages take them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .copies import find_copies
from .languages import languages_of
from .scale import Scale


@dataclass(frozen=True)
class Reviews:
    """Every array that stages pass on has a line for each of these, in this order."""

    table: pd.DataFrame
    """The records that were not skipped."""
    scale: Scale

    def __len__(self) -> int:
        return len(self.table)

    @property
    def index(self) -> pd.Index:
        return self.table.index

    @property
    def texts(self) -> pd.Series:
        """As the models read them."""
        return self.table["model_text"]

    @cached_property
    def given(self) -> np.ndarray:
        """The ratings as leans."""
        return self.scale.lean(self.table["rating"].to_numpy())

    @cached_property
    def sides(self) -> np.ndarray:
        return self.scale.side_of_lean(self.given)

    @cached_property
    def copies(self) -> pd.DataFrame:
        return find_copies(self.texts)

    @cached_property
    def copy_groups(self) -> np.ndarray:
        """A number from 0 for each group of copies and near copies."""
        return pd.factorize(self.copies["near"])[0]

    @cached_property
    def languages(self) -> pd.Series:
        return languages_of(self.texts)

    @cached_property
    def tokens(self) -> np.ndarray:
        """Roughly how many tokens of each review a model reads, without loading a tokenizer."""
        return np.minimum(self.texts.str.len().to_numpy() / 4.2 + 3, 128)

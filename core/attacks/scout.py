"""A rough, quick reading of the many candidates that a search throws away."""

from collections.abc import Sequence

from ..model.precision import Int8Layers
from ..model.victim import Predictions, Victim


class Scout:
    """The victim in int8. Its log-odds are a little off, so it never decides a success."""

    def __init__(self, victim: Victim) -> None:
        self._victim, self._int8 = victim, Int8Layers()

    def read(self, texts: Sequence[str]) -> Predictions:
        with self._int8:
            return self._victim.read(texts)

"""A quicker, rougher model for the many candidates that a search throws away."""

from collections.abc import Sequence

from starlint.core.models.devices import current_choice
from starlint.core.models.precision import Int8Layers, int8_pays_on_small_models
from starlint.core.models.victim import Predictions, Victim


class Int8Victim:
    """The victim in int8. Its log-odds are a little off, so it never decides a success."""

    def __init__(self, victim: Victim) -> None:
        self._victim, self._int8 = victim, Int8Layers()

    def read(self, texts: Sequence[str]) -> Predictions:
        with self._int8:
            return self._victim.read(texts)


def int8_victim(victim: Victim) -> Int8Victim | None:
    """The victim in int8, or None where that would be no quicker."""
    on_cpu = current_choice().device.type == "cpu"
    return Int8Victim(victim) if on_cpu and int8_pays_on_small_models() else None

"""A quicker, rougher reading by a model, for the many texts that an attack throws away."""

from collections.abc import Sequence

from .devices import current_choice
from .precision import LowPrecision, has_bf16, int8_pays_on_small_models
from .victim import Predictions, Victim


class RoughVictim:
    """The victim in low precision. Its log-odds are a little off, so it never decides a success."""

    def __init__(self, victim: Victim) -> None:
        self._victim, self._low_precision = victim, LowPrecision()

    def read(self, texts: Sequence[str]) -> Predictions:
        with self._low_precision:
            return self._victim.read(texts)


def rough_victim(victim: Victim, int8: bool = True) -> RoughVictim | None:
    """None where low precision would be no quicker. int8 errs several times as much as bf16."""
    device = current_choice().device
    in_int8 = int8 and device.type == "cpu" and int8_pays_on_small_models()
    return RoughVictim(victim) if has_bf16(device) or in_int8 else None

"""Ratings in few enough steps to draw."""

from dataclasses import replace

from ..reviews import Scale

_MOST_STEPS = 11


def banded(scale: Scale) -> Scale:
    """The scale itself or, if it has many small steps, the same ends in wider ones."""
    if len(scale.values()) <= _MOST_STEPS:
        return scale
    span = scale.high - scale.low
    return replace(scale, step=1 if span <= 10 else span / 10)

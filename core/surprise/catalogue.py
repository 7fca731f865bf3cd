"""The registry of detectors."""

import pkgutil
from dataclasses import dataclass, field
from typing import Any, Literal

from .detector import Detector

Features = Literal["activations", "layers", "probability", "rewordings"]
"""What a detector is given for each text: the audited layer's activations, those of every layer,
the probability of the high side, or `combined.rewording_odds`."""


@dataclass(frozen=True)
class DetectorKind:
    """A detector's entry in the registry."""

    title: str
    description: str
    """What it does, in plain words that follow its title in a sentence."""
    builder: str
    """The `module:Class` in this package. It is imported on first use."""
    features: Features = "activations"
    arguments: dict[str, Any] = field(default_factory=dict)
    seeded: bool = False
    """Whether the class takes the audit's `seed`."""

    def build(self, seed: int = 0) -> Detector:
        arguments = self.arguments | ({"seed": seed} if self.seeded else {})
        return pkgutil.resolve_name(f"{__package__}.{self.builder}")(**arguments)


# The first that can be fitted is the one in the headline. It is fixed beforehand, as the best
# score on the test texts themselves would flatter.
DETECTORS = {
    "combined": DetectorKind(
        "Combined",
        "checks whether the model changes its mind when spelling is mended or a rare word dropped",
        "combined:Combined",
        "rewordings",
    ),
    "layers": DetectorKind(
        "All layers",
        "asks, at every depth of the model, whether a text lies nearer the other side's reviews",
        "dsa:EveryLayer",
        "layers",
    ),
    "rde": DetectorKind(
        "RDE, MCD",
        "asks how rare such a text is on its own side, leaving odd training reviews out",
        "rde:RDE",
        seeded=True,
    ),
    "rde-plain": DetectorKind(
        "RDE, plain",
        "asks how rare such a text is on its own side, among all training reviews",
        "rde:RDE",
        arguments={"robust": False},
        seeded=True,
    ),
    "lsa": DetectorKind("LSA", "asks how few reviews of its own side lie near a text", "lsa:LSA"),
    "dsa0": DetectorKind(
        "DSA0",
        "compares the distance to the nearest review of a text's side with that review's distance "
        "to the other side",
        "dsa:DSA",
        arguments={"variant": 0},
    ),
    "dsa1": DetectorKind(
        "DSA1",
        "compares a text's distance to the nearest review on each side",
        "dsa:DSA",
        arguments={"variant": 1},
    ),
    "dsa2": DetectorKind(
        "DSA2",
        "compares a text's distance to the average review on each side",
        "dsa:DSA",
        arguments={"variant": 2},
    ),
    "dsa3": DetectorKind(
        "DSA3",
        "compares a text's distance to the ten nearest reviews on each side",
        "dsa:DSA",
        arguments={"variant": 3},
    ),
    "softmax": DetectorKind(
        "Softmax baseline",
        "is only the model's own doubt, which a detector should beat",
        "detector:Softmax",
        "probability",
    ),
}


def detector_title(name: str) -> str:
    """The title of the detector `name`, or that name if it is not registered."""
    return DETECTORS[name].title if name in DETECTORS else name

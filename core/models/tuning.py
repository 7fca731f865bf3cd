"""Fine-tunes an encoder's top layers to predict the lean that it is taught for each text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.scale import Scale

from .encoder import Encoder
from .linear import ridge
from .protocols import Predictions
from .tokens import Tokens

# A batch has about this many tokens. Each step has a fixed cost.
BATCH_TOKENS = 400
# The fewest and the most texts in a batch.
BATCH_TEXTS = (4, 32)
MAX_EPOCHS = 3
CHECKPOINTS = 6
# Chosen between 1e-4 and 4e-4 on the clothing reviews that the benchmarks set aside for tuning.
LEARNING_RATE = 3e-4
# A whole model needs the gentler rate that BERT is usually tuned with.
WHOLE_MODEL_LEARNING_RATE = 3e-5
SIDE_WEIGHT = 0.1
# Chosen on CEBaB rewrites and clothing reviews that no benchmark tests on.
PULL_WEIGHT = 0.1
# Past this error, half the scale's width is 1, a rating pulls no harder: wrong ones are expected.
HUBER_DELTA = 0.5


@dataclass(frozen=True)
class Examples:
    """Tokenized texts with their ratings as leans."""

    tokens: Sequence[Tokens]
    leans: np.ndarray
    """What each text should be read as, from -1 (the lowest rating) to 1 (the highest)."""

    def __getitem__(self, positions: Sequence[int]) -> "Examples":
        return Examples([self.tokens[position] for position in positions], self.leans[positions])

    def within(self, budget: int) -> "Examples":
        """As many of the first as fit into one epoch of `budget` tokens."""
        totals = np.cumsum([len(ids) for ids in self.tokens])
        return self[range(np.searchsorted(totals, budget, side="right"))]


class Head(nn.Module):
    """From a last-layer activation to a lean, and from that to the log-odds of the high side."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.lean = nn.Linear(width, 1)
        self.side = nn.Linear(1, 1)

    def forward(self, activations: Tensor) -> tuple[Tensor, Tensor]:
        lean = self.lean(activations - self.centre)
        return lean.squeeze(-1), self.side(lean).squeeze(-1)

    @torch.no_grad()
    def start_from_ridge(self, activations: np.ndarray, leans: np.ndarray) -> None:
        """Initialises the head from a ridge fit, as a random one would damage the layers below."""
        centre = activations.mean(axis=0)
        fitted = ridge().fit(activations - centre, leans)
        self.centre.copy_(torch.as_tensor(centre))
        self.lean.weight.copy_(torch.as_tensor(fitted.coef_, dtype=torch.float32))
        self.lean.bias.fill_(float(fitted.intercept_))
        self.side.weight.fill_(6)
        self.side.bias.zero_()


class Centres:
    """A point for each side of the scale, towards which tuning pulls that side's activations.

    A short run on the rating alone leaves them spread out by subject. A text between the sides
    then looks no stranger than any other, and density detectors such as RDE miss it.
    """

    def __init__(self, activations: np.ndarray, leans: np.ndarray, device: torch.device) -> None:
        """The points lie on the line through the sides' means, as far out as a text usually is."""
        points = torch.as_tensor(activations, device=device)
        sides = torch.as_tensor(Scale.side_of_lean(leans) == [[-1], [1]], device=device)
        low, high = ((points[side] if side.any() else points).mean(dim=0) for side in sides)
        self._spread = points.var(dim=0, correction=0).sum().sqrt().clamp(min=1e-6)
        self._middle = (low + high) / 2
        self._reach = functional.normalize(high - low, dim=0) * self._spread

    def distance(self, activations: Tensor, leans: np.ndarray) -> Tensor:
        """The mean, in spreads. It is not squared, so a wrong rating pulls no harder than others.

        A review at the middle of the scale is left where it is.
        """
        sides = torch.as_tensor(
            Scale.side_of_lean(leans), dtype=torch.float32, device=activations.device
        )
        distances = (activations - self._middle - sides[:, None] * self._reach).norm(dim=1)
        return (sides.abs() * distances).mean() / self._spread


class RatingModel(nn.Module):
    """The tuned weights: a version of the encoder's top, and a head."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.top = encoder.new_top()
        self.head = Head(encoder.width).to(encoder.device)
        self._traits = {"prefixed": encoder.prefix, "int8": encoder.int8}

    @torch.no_grad()
    def predict(self, activations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each text's lean, and its probability of the high side."""
        lean, logit = self.head(torch.as_tensor(activations, device=self.head.centre.device))
        return lean.cpu().numpy(), logit.sigmoid().cpu().numpy()

    def weights(self) -> dict[str, np.ndarray]:
        """With a mark for each way in which the `Encoder` must read texts for them."""
        weights = {name: value.cpu().numpy() for name, value in self.state_dict().items()}
        return weights | {name: np.array(True) for name, held in self._traits.items() if held}

    def with_weights(self, weights: dict[str, np.ndarray]) -> "RatingModel":
        self.load_state_dict({name: torch.as_tensor(weights[name]) for name in self.state_dict()})
        return self.eval()


def fine_tune(
    encoder: Encoder,
    training: Examples,
    held_out: Examples,
    budget: int,
    seed: int,
    progress: Progress = no_progress,
    start: dict[str, np.ndarray] | None = None,
    frozen: tuple[np.ndarray, np.ndarray] | None = None,
) -> tuple[RatingModel, list[dict[str, float]]]:
    """Trains on at most `budget` tokens, and returns the model with its learning curves.

    `held_out` is only measured: nothing is chosen by it. `start` are weights to go on from.
    `frozen` spares a reading: the untuned activations of some training texts, and their leans.
    """
    # Without dropout: a run this short hardly overfits, and the same seed gives the same model.
    model = RatingModel(encoder).with_weights(start) if start else RatingModel(encoder).eval()
    encoder.keep([*training.tokens, *held_out.tokens])
    distinct = training[sorted({ids: at for at, ids in enumerate(training.tokens)}.values())]
    if start or not frozen:
        first = encoder.activations(distinct.tokens, [model.top])[0, :, 0], distinct.leans
    else:
        first = frozen
    if not start:
        model.head.start_from_ridge(*first)
    centres = Centres(*first, encoder.device)

    random = np.random.default_rng(seed)
    batches = list(_batches(training, budget, random))
    rate = LEARNING_RATE if len(model.top) < encoder.depth else WHOLE_MODEL_LEARNING_RATE
    optimiser = torch.optim.AdamW(model.parameters(), lr=rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    watched = distinct[random.permutation(len(distinct.leans))[: len(held_out.leans)].tolist()]

    def measure(step: int) -> dict[str, float]:
        point = {"reviews_seen": float(sum(len(batch.leans) for batch in batches[:step]))}
        for name, examples in (("training", watched), ("held_out", held_out)):
            point[f"{name}_loss"], point[f"{name}_accuracy"] = _evaluate(encoder, model, examples)
        return point

    curves = [measure(0)] if held_out.tokens else []
    checkpoints = set(np.linspace(0, len(batches), CHECKPOINTS).round().astype(int).tolist())
    for step, batch in enumerate(batches, start=1):
        last = encoder.forward(batch.tokens, [model.top])[0][:, -1]
        pull = PULL_WEIGHT * centres.distance(last, batch.leans)
        lean, logit = model.head(last)
        (_loss(lean, logit, batch.leans) + pull).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if held_out.tokens and step in checkpoints:
            curves.append(measure(step))
        progress(step / len(batches))
    return model, curves


def _batches(training: Examples, budget: int, random: np.random.Generator) -> Iterator[Examples]:
    """Shuffled batches of texts of like length, until the epochs or the budget run out."""
    lengths = np.array([len(ids) for ids in training.tokens])
    for _ in range(MAX_EPOCHS):
        order = np.argsort(lengths * random.uniform(0.9, 1.1, len(lengths)))
        filled = np.cumsum(1 / np.clip(BATCH_TOKENS / lengths[order], *BATCH_TEXTS))
        groups = np.split(order, np.flatnonzero(np.diff(np.ceil(filled.round(6)))) + 1)
        for group in random.permutation(len(groups)):
            budget -= lengths[groups[group]].sum()
            if budget < 0:
                return
            yield training[groups[group].tolist()]


def _loss(lean: Tensor, logit: Tensor, leans: np.ndarray) -> Tensor:
    """The rating's error, plus the side's for the reviews that have one."""
    given = torch.as_tensor(leans, dtype=torch.float32, device=lean.device)
    sided = torch.as_tensor(Scale.side_of_lean(leans) != 0, device=lean.device)
    side = functional.binary_cross_entropy_with_logits(logit, (given > 0).float(), sided)
    return functional.huber_loss(lean, given, delta=HUBER_DELTA) + SIDE_WEIGHT * side


@torch.no_grad()
def _evaluate(encoder: Encoder, model: RatingModel, examples: Examples) -> tuple[float, float]:
    activations = encoder.activations(examples.tokens, [model.top])[0, :, 0]
    lean, logit = model.head(torch.as_tensor(activations, device=encoder.device))
    right = (logit.cpu().numpy() > 0) == (examples.leans > 0)
    sided = right[Scale.side_of_lean(examples.leans) != 0]
    return float(_loss(lean, logit, examples.leans)), float(sided.mean()) if len(sided) else np.nan


class TunedModel:
    """A fine-tuned model, put together to read any text."""

    def __init__(self, encoder: Encoder, weights: dict[str, np.ndarray], layer: int | None) -> None:
        """Its activations are those of `layer`, or of the last."""
        self._encoder = encoder
        self._model = RatingModel(encoder).with_weights(weights)
        self._layer = layer

    def read(self, texts: Sequence[str]) -> Predictions:
        return self._read(texts, [self._layer or 0, 0]).at_layer(1)

    def read_layers(self, texts: Sequence[str]) -> Predictions:
        return self._read(texts, range(1, self._encoder.depth + 1))

    def _read(self, texts: Sequence[str], layers: Sequence[int]) -> Predictions:
        tokens = self._encoder.tokenize(texts)
        (found,) = self._encoder.activations(tokens, [self._model.top], layers)
        return Predictions(*self._model.predict(found[:, -1]), found)

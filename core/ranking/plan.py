"""Which stages an audit will run, and about how long each takes."""

import math
from dataclasses import dataclass

from starlint.core.models.folds import why_untrainable
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import Settings
from starlint.core.store.tracker import Step

# Tokens a second for the default models, on a machine whose `tracker.machine_pace` is 1.
_TRUNK_RATE, _TOP_RATE, _TRAINING_RATE, _STAR_RATE = 3400, 9500, 3400, 700
# However small its share, the second opinion reads this much: models trained on a small file
# are weak, and reading all of it is cheap.
_LEAST_TOKENS_READ_TWICE = 25_000


@dataclass(frozen=True)
class Workload:
    reviews: int
    tokens: float
    trainable: bool

    @classmethod
    def of(cls, reviews: Reviews) -> "Workload":
        return cls(len(reviews), reviews.tokens.sum(), not why_untrainable(reviews))

    def read_twice(self, settings: Settings) -> int:
        """How many reviews the pretrained model reads: all of them, if no other model does."""
        budget = settings.budget
        tokens = min(budget.second_opinion_share * self.tokens, budget.second_opinion_tokens)
        share = max(tokens, _LEAST_TOKENS_READ_TWICE) / self.tokens if self.trainable else 1
        return min(self.reviews, math.ceil(share * self.reviews - 1e-9))


def plan_queue(work: Workload, settings: Settings) -> dict[str, Step]:
    reviews, tokens, budget = work.reviews, work.tokens, settings.budget
    seconds = 8 + tokens * work.read_twice(settings) / reviews / _STAR_RATE
    steps = {"second_opinion": Step("Getting a second opinion from the pretrained model", seconds)}
    if not work.trainable:
        return steps
    steps["words"] = Step("Reading the words", 1 + reviews / 6000)
    if not budget.training_tokens:
        return steps
    trained_on = min(tokens, 2 * budget.training_tokens)
    trained = min(3 * tokens, 2 * budget.training_tokens)
    # With all layers tuned there is no trunk, and the top is four times as deep.
    trunk, top = (1, 1) if budget.tuned_layers else (0, 4)
    steps |= {
        "fine_tuning": Step(
            "Fine-tuning the model",
            20
            + trained_on * (trunk / _TRUNK_RATE + top / _TOP_RATE)
            + top * trained / _TRAINING_RATE,
        ),
        "activations": Step(
            "Reading every review with the tuned model",
            1 + trunk * (tokens - trained_on) / _TRUNK_RATE + 3 * top * tokens / _TOP_RATE,
        ),
        "surprise": Step("Scoring surprise", 2 + min(reviews, 16_000) / 200),
    }
    if settings.as_is:
        del steps["fine_tuning"]
        steps["activations"] = Step("Reading every review with your model", tokens / _STAR_RATE)
    return steps


def plan_findings(work: Workload, settings: Settings) -> dict[str, Step]:
    """The stages after the queue, all of which need the tuned model."""
    if not work.trainable or not settings.budget.training_tokens:
        return {}
    attacked = min(work.tokens / 2, settings.budget.attacked_tokens)
    return {
        "evidence": Step("Gathering evidence on the suspects", 5 + min(work.reviews, 20_000) / 400),
        "map": Step("Drawing the map", 30 + work.reviews / 600),
        "attacks": Step(
            "Attacking the model with typos", 1 + 6 * attacked * (1 / _TRUNK_RATE + 1 / _TOP_RATE)
        ),
    }


def expected_seconds(work: Workload, settings: Settings, pace: float) -> float:
    """For the whole audit, on a processor, with the models in place and nothing in the cache."""
    steps = plan_queue(work, settings) | plan_findings(work, settings)
    return pace * sum(step.seconds for step in steps.values())

"""Which stages an audit will run, and about how long each takes."""

from dataclasses import dataclass

import pandas as pd

from starlint.core.models.checkpoint import megabytes_to_download
from starlint.core.models.folds import why_untrainable
from starlint.core.models.sampling import MOST_ENCODED
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import LARGE_ENCODER, MULTILINGUAL_ENCODER, THEME_ENCODERS, Settings
from starlint.core.store.tracker import Step

from .head import ALONE, PROMPT_TOKENS
from .judges import cost_of, judge_names

# Tokens a second for the default models, on a machine whose `tracker.machine_pace` is 1.
_TRUNK_RATE, _TOP_RATE, _TRAINING_RATE, _STAR_RATE, _JUDGE_RATE = 3400, 9500, 3400, 700, 700
# A quick audit has the encoder read a file up to this size. A larger one teaches the word model
# more, and would not be quick.
_MOST_FROZEN_TOKENS = 150_000
# Of a large file, the transformer reads at least this share before the queue is final.
DOUBTED_SHARE = 0.15
# Starting, the other checks and the themes, which later layers plan.
_UNPLANNED_SECONDS = 20
# Of its time, a judge uses about this much on a file with the usual few mismatches.
_USUAL_JUDGE_SHARE = 0.25


@dataclass(frozen=True)
class Workload:
    reviews: int
    tokens: float
    trainable: bool

    @classmethod
    def of(cls, reviews: Reviews) -> "Workload":
        return cls(len(reviews), reviews.tokens.sum(), not why_untrainable(reviews))

    def reads_frozen(self, settings: Settings) -> bool:
        """Whether a quick audit uses the encoder. The multilingual one added nothing there."""
        is_useful = self.trainable and settings.model != MULTILINGUAL_ENCODER
        return is_useful and self.tokens <= _MOST_FROZEN_TOKENS


def downloads(work: Workload, settings: Settings, languages: pd.Series) -> dict[str, int]:
    """The default models that this audit would have to download, with their megabytes."""
    names = list(judge_names(settings, languages).values())
    if work.reads_frozen(settings) or (work.trainable and settings.budget.training_tokens):
        names.append(settings.model)
    if settings.model in THEME_ENCODERS:
        names.append(THEME_ENCODERS[settings.model])
    return {name: size for name in names if (size := megabytes_to_download(name))}


def plan_queue(work: Workload, settings: Settings, reuses: bool = False) -> dict[str, Step]:
    """`reuses` says that the audit keeps tuned models from an earlier one."""
    reviews, tokens, budget = work.reviews, work.tokens, settings.budget
    allowed = budget.judge_seconds * (_USUAL_JUDGE_SHARE if work.trainable else ALONE)
    thousands = (tokens + PROMPT_TOKENS * reviews) / 1000
    judges = filter(None, (budget.judge, budget.small_judge))
    spent = sum(min(allowed, thousands * cost_of(judge)) for judge in judges)
    seconds, size = 8 + spent * 1000 / _JUDGE_RATE, _size_of(settings.model)
    steps = {"second_opinion": Step("Having the judge read the suspects", seconds)}
    reading = Step("Reading every review with the encoder", 4 + size * tokens / _TRUNK_RATE)
    if not work.trainable:
        return steps | {"activations": reading} if reuses else steps
    steps["words"] = Step("Reading the words", 1 + reviews / 6000)
    if not budget.training_tokens:
        is_read = work.reads_frozen(settings) and not settings.as_is
        return steps | {"activations": reading} if is_read else steps
    encoded = tokens * min(reviews, MOST_ENCODED) / reviews
    learning = min(encoded, budget.learning_tokens)
    doubted = min(DOUBTED_SHARE * (tokens - learning), tokens * MOST_ENCODED / 2 / reviews)
    first = min(encoded, learning + doubted)
    trained_on = min(tokens, 2 * budget.training_tokens)
    trained = min(3 * tokens, 2 * budget.training_tokens)
    # With all layers tuned there is no trunk, and the top is four times as deep.
    trunk, top = (size / _TRUNK_RATE, size) if budget.tuned_layers else (0, 4 * size)
    per_token = 1 / _STAR_RATE if settings.as_is else trunk + 3 * top / _TOP_RATE
    model = "your model" if settings.as_is else "the tuned model"
    if not (settings.as_is or reuses):
        seconds = 8 + trained_on * top / _TOP_RATE + top * trained / _TRAINING_RATE
        steps["fine_tuning"] = Step("Fine-tuning the model", seconds + trained_on * trunk)
    kept = trained_on * trunk * ("fine_tuning" in steps)
    return steps | {
        "activations": Step(f"Reading reviews with {model}", 1 + first * per_token - kept),
        "other_activations": Step(
            "The queue is final. Reading the other reviews for the map and for surprise",
            (encoded - first) * per_token,
        ),
        "surprise": Step("Scoring surprise", 1 + min(reviews, MOST_ENCODED) / 1000),
    }


def plan_findings(work: Workload, settings: Settings) -> dict[str, Step]:
    """The stages after the queue, all of which need the tuned model."""
    if not work.trainable or not settings.budget.training_tokens:
        return {}
    attacked = min(work.tokens / 2, settings.budget.attacked_tokens) * _size_of(settings.model)
    return {
        "evidence": Step("Gathering evidence on the suspects", 5 + min(work.reviews, 20_000) / 800),
        "suspects": Step("Putting typos into the suspects", 15),
        "map": Step("Drawing the map", 1 + min(work.reviews, MOST_ENCODED // 2) / 1250),
        "attacks": Step(
            "Attacking the model with typos", 1 + 6 * attacked * (1 / _TRUNK_RATE + 1 / _TOP_RATE)
        ),
    }


def _size_of(encoder: str) -> float:
    """Its time for a token, in those of the usual encoder."""
    return 3 if encoder == LARGE_ENCODER else 1


def expected_seconds(work: Workload, settings: Settings, pace: float) -> float:
    """For the whole audit, on a processor, with the models in place and nothing in the cache."""
    steps = plan_queue(work, settings) | plan_findings(work, settings)
    return pace * (_UNPLANNED_SECONDS + sum(step.seconds for step in steps.values()))

"""Which stages an audit will run, and about how long each takes."""

from ..workspace.tracker import Step
from .opinions import second_opinion_size
from .run import Run

# Tokens a second for the default models on two AVX2 cores. Only their proportions matter much:
# the tracker soon measures this machine's pace.
_TRUNK_RATE, _TOP_RATE, _TRAINING_RATE, _STAR_RATE = 3400, 9500, 3400, 700


def plan_queue(run: Run) -> dict[str, Step]:
    reviews, tokens, budget = len(run.leans), run.token_estimates.sum(), run.settings.budget
    read_twice = reviews if run.why_untrainable else second_opinion_size(run)
    seconds = 5 + tokens * read_twice / reviews / _STAR_RATE
    steps = {"second_opinion": Step("Getting a second opinion from the pretrained model", seconds)}
    if run.why_untrainable:
        return steps
    steps["words"] = Step("Reading the words", 1 + reviews / 3000)
    if not budget.training_tokens:
        return steps
    trained_on = min(tokens, 2 * budget.training_tokens)
    trained = min(3 * tokens, 2 * budget.training_tokens)
    steps |= {
        "fine_tuning": Step(
            "Fine-tuning the model",
            20 + trained_on * (1 / _TRUNK_RATE + 1 / _TOP_RATE) + trained / _TRAINING_RATE,
        ),
        "activations": Step(
            "Reading every review with the tuned model",
            1 + (tokens - trained_on) / _TRUNK_RATE + 3 * tokens / _TOP_RATE,
        ),
        "surprise": Step("Scoring surprise", 2 + min(reviews, 16_000) / 200),
    }
    if run.settings.as_is:
        del steps["fine_tuning"]
        steps["activations"] = Step("Reading every review with your model", tokens / _STAR_RATE)
    return steps


def plan_findings(run: Run) -> dict[str, Step]:
    """The stages after the queue, all of which need the tuned model."""
    if run.why_untrainable or not run.settings.budget.training_tokens:
        return {}
    reviews = len(run.leans)
    attacked = min(run.token_estimates.sum() / 2, run.settings.budget.attacked_tokens)
    return {
        "evidence": Step("Gathering evidence on the suspects", 5 + min(reviews, 20_000) / 400),
        "map": Step("Drawing the map", 30 + reviews / 600),
        "attacks": Step(
            "Attacking the model with typos", 1 + 6 * attacked * (1 / _TRUNK_RATE + 1 / _TOP_RATE)
        ),
    }

from starlint.core.ranking.plan import Workload, plan_queue
from starlint.core.settings import Settings


def test_a_million_reviews_leave_about_half_of_the_reading_for_after_the_queue():
    steps = plan_queue(Workload(1_000_000, 50_000_000, trainable=True), Settings())
    # Of 5,000,000 tokens, the queue waits for the doubted half and the 350,000 that it learns from.
    assert 0.7 < steps["other_activations"].seconds / steps["activations"].seconds < 0.85

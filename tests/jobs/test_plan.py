import pytest

from starlint.core.jobs.pipeline import PIPELINE, RANKING
from starlint.core.jobs.stage import Workload, planned_steps
from starlint.core.reviews.records import Reviews
from starlint.core.settings import Settings


def test_a_million_reviews_leave_about_half_of_the_reading_for_after_the_queue():
    steps = planned_steps(PIPELINE, Workload(1_000_000, 50_000_000, trainable=True), Settings())
    # Of 5,000,000 tokens, the queue waits for the doubted half and the 350,000 that it learns from.
    first = steps["activations"].seconds + steps["tuned_activations"].seconds
    assert 0.7 < steps["other_activations"].seconds / first < 0.85


@pytest.mark.parametrize(
    ("work", "settings", "readers"),
    [
        (Workload(900, 3e4, True), Settings(), "words activations"),
        (Workload(900, 3e4, True, reuses_tuning=True), Settings(), "words activations"),
        (Workload(900, 3e4, True), Settings(model="own", as_is=True), "words activations"),
        (Workload(900, 3e4, True), Settings("quick"), "words activations"),
        (Workload(900, 3e4, True), Settings("quick", "own", as_is=True), "words"),
        (Workload(90_000, 3e6, True), Settings("quick"), "words"),
        (Workload(9, 300, False), Settings(), ""),
        (Workload(9, 300, False, reuses_tuning=True), Settings(), "activations"),
    ],
)
def test_each_kind_of_audit_runs_its_own_readers(work, settings, readers):
    names = [stage.name for stage in RANKING if stage.name and stage.when(work, settings)]
    tunes = work.trainable and settings == Settings() and not work.reuses_tuning
    assert names == [
        *readers.split(),
        "second_opinion",
        *["fine_tuning", "tuned_activations"] * tunes,
    ]


def test_an_audit_runs_the_stages_that_its_time_was_summed_from(finished_audit):
    work = Workload.of(Reviews(finished_audit.reviews(), finished_audit.scale))
    planned = planned_steps(PIPELINE, work, finished_audit.settings)
    assert set(finished_audit.summary()["seconds"]) == set(planned)

"""The stage that readies a finished queue for people: nearest reviews, and a sample's top-up."""

import pandas as pd

from starlint.core.models.runtime import Runtime
from starlint.core.store.activations import frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, NEIGHBOURS
from starlint.core.store.tracker import Step

from .neighbours import nearest_reviews
from .sample import top_up_sample
from .worklist import worklist

_CARDS_PER_SIDE = 500


def prepare_judging(runtime: Runtime, audit: AuditFolder) -> None:
    top_up_sample(audit)
    find_neighbours(runtime, audit)


def find_neighbours(runtime: Runtime, audit: AuditFolder, reviews: list[int] | None = None) -> None:
    """Writes `NEIGHBOURS` for the head of each direction's queue, or adds `reviews` to it."""
    runtime.tracker.plan({"neighbours": Step("Finding the nearest reviews", 1)})
    with runtime.tracker.stage("neighbours"):
        queue = worklist(audit)
        assert queue is not None
        head = queue.drop_duplicates("copies").groupby("side").head(_CARDS_PER_SIDE).index
        # Those from before fine-tuning, which trades a review's subject for its side.
        activations = frozen_activations(audit) if audit.results.has(ACTIVATIONS) else None
        found = nearest_reviews(queue, head if reviews is None else pd.Index(reviews), activations)
    if reviews is not None:
        found = pd.concat([found, audit.results.find(NEIGHBOURS)])
    audit.results.write(NEIGHBOURS, found[~found.index.duplicated()])

"""The stage that readies a finished queue for people: nearest reviews, and a sample's top-up."""

import pandas as pd

from starlint.core.models.runtime import Runtime
from starlint.core.store.activations import encoded_reviews, frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import NEIGHBOURS, PREDICTIONS
from starlint.core.store.tracker import Step

from .neighbours import nearest_reviews
from .sample import top_up_sample
from .text_facts import store_text_facts
from .worklist import worklist

_CARDS_PER_SIDE = 500


def prepare_judging(runtime: Runtime, audit: AuditFolder) -> None:
    store_text_facts(audit)
    top_up_sample(audit)
    find_neighbours(runtime, audit)


def find_neighbours(runtime: Runtime, audit: AuditFolder, reviews: list[int] | None = None) -> None:
    """Writes `NEIGHBOURS` for the head of each direction's queue, or adds `reviews` to it."""
    runtime.tracker.plan({"neighbours": Step("Finding the nearest reviews", 1)})
    with runtime.tracker.stage("neighbours"):
        queue = worklist(audit)
        assert queue is not None
        queue = queue.join(audit.records(["model_text"]))
        head = queue.drop_duplicates("copies").groupby("side").head(_CARDS_PER_SIDE).index
        asked, found = head if reviews is None else pd.Index(reviews), []
        if audit.results.has(PREDICTIONS):
            # Those from before fine-tuning, which trades a review's subject for its side.
            activations = frozen_activations(audit)
            encoded = queue[queue.index.isin(encoded_reviews(audit))]
            found.append(nearest_reviews(encoded, asked[asked.isin(encoded.index)], activations))
            asked = asked[~asked.isin(encoded.index)]
        if len(asked) or not found:
            found.append(nearest_reviews(queue, asked, None))
    table = pd.concat([*found, None if reviews is None else audit.results.find(NEIGHBOURS)])
    audit.results.write(NEIGHBOURS, table[~table.index.duplicated()])

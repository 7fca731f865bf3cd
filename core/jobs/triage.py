"""The stages that ready a finished queue for people: a sample's top-up, and nearest reviews."""

import pandas as pd

from starlint.core.progress import Progress
from starlint.core.ranking.neighbours import nearest_reviews
from starlint.core.store.activations import encoded_reviews, frozen_activations
from starlint.core.store.results import NEIGHBOURS, PREDICTIONS, SCORES
from starlint.core.store.text_facts import store_text_facts, text_facts
from starlint.core.verdicts.sample import top_up_sample
from starlint.core.verdicts.worklist import worklist

from .stage import Job, Stage, stage

# More than one sitting gets through. Later cards are measured on request.
_CARDS_PER_SIDE = 500


@Stage
def prepare_triage(job: Job, progress: Progress) -> None:
    """Stores what Triage and Estimate need, once the queue is final."""
    store_text_facts(job.audit)
    top_up_sample(job.audit)


@stage("neighbours", "Finding the nearest reviews", lambda work, settings: 1)
def find_neighbours(job: Job, progress: Progress, reviews: list[int] | None = None) -> None:
    """Writes `NEIGHBOURS` for the head of each direction's queue, or adds `reviews` to it."""
    audit = job.audit
    scored = audit.results.read(SCORES).join(job.reviews.table[["rating", "model_text"]])
    queue = worklist(scored, text_facts(audit), audit.scale)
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

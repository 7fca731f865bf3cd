"""The random sample, one review at a time, with nothing that a model thinks."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import pandas as pd

from starlint.core.judging.claims import Claims
from starlint.core.judging.estimate import drawn_sample
from starlint.core.judging.worklist import opposite
from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder
from starlint.pages.shared import card
from starlint.pages.shared.presses import Json, Wants
from starlint.pages.shared.verdict_panel import CARDS_AHEAD, entry, verdict_panel

_RULE = (
    "It is a mismatch if the text belongs on the other side of the scale: praise under a poor "
    "rating, or a complaint under a good one. One step off is not. If you can't tell, say Unclear; "
    "there is no skipping, which would bend the sample."
)
_claims: dict[Path, Claims] = defaultdict(Claims)


def show_sample_cards(audit: AuditFolder, queue: pd.DataFrame, who: str, unread: int) -> None:
    cards = partial(_cards, audit, queue, audit.scale)
    # When the last is read, the panel has the page drawn again.
    verdict_panel(audit, who, None, cards, source="sample", version=unread)


def _cards(audit: AuditFolder, queue: pd.DataFrame, scale: Scale, wants: Wants) -> Json:
    sample = drawn_sample(audit)
    unread = sample.index[sample["verdict"] == ""].tolist()
    order = _claims[audit.path].order_for(wants.tab, unread)
    order = sorted(order, key=lambda review: review not in wants.undone)[:CARDS_AHEAD]
    mirrored = opposite(queue["rating"].loc[order], scale)
    entries = [
        entry(wants, [review], proposal, None, partial(_card, queue, review, scale))
        for review, proposal in mirrored.items()
    ]
    read = len(sample) - len(unread)
    bar = f'<progress value="{read}" max="{len(sample)}"></progress>'
    return {"entries": entries, "progress": f"{bar}{read:,} of {len(sample):,} read", "empty": ""}


def _card(queue: pd.DataFrame, review: int, scale: Scale) -> Json:
    shown = queue.loc[review]
    choices = card.rating_choices(scale, shown["rating"], "sample")
    return {"html": card.plain_review(shown, scale), "choices": choices, "hint": _RULE}

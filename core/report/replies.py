"""The queue of reviews to answer, in words."""

import pandas as pd

from starlint.core.analysis.replies import RECENT_DAYS
from starlint.core.wording import counted

URGENT_MEANS = "about safety, money, lost access or a missing order"


def waiting_sentence(waiting: pd.DataFrame) -> str:
    """How many of the unanswered reviews there are, and how many are recent and urgent."""
    if waiting.empty:
        return "Nobody is waiting for an answer."
    sentence = f"{counted(len(waiting), 'review')} may need an answer"
    if waiting["date"].notna().any():
        waiting = waiting[waiting["recent"]]
        sentence += f", {len(waiting):,} of them" if len(waiting) else ", none of them"
        sentence += f" from the export's last {RECENT_DAYS} days"
    if urgent := waiting["urgent"].sum():
        return f"{sentence}. Of those, {urgent:,} {'looks' if urgent == 1 else 'look'} urgent."
    return f"{sentence}."


def unread_sentence(waiting: pd.DataFrame) -> str:
    """Which of the unanswered reviews were not read for their reasons; "" if all were."""
    if not (unread := (~waiting["read"]).sum()):
        return ""
    which = "oldest" if waiting["date"].notna().any() else "last"
    return (
        f"Not read for urgency at this effort: {counted(unread, 'review')}, the {which} in the "
        "export. They are listed as complaints."
    )

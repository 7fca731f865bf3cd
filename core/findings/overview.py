"""An audit's findings by kind, as the Summary page, the report and a notebook show them."""

import pandas as pd

from .kinds import KINDS, Search


def kind_counts(found: Search) -> pd.DataFrame:
    """For each kind: `title`, `meaning`, `reviews` (missing if it could not run) and a `remark`."""
    checks = found.checks.set_index("kind")
    checks = checks[checks.index.isin(KINDS)]
    counts = found.findings.groupby("kind").agg(reviews=("review", "size"), groups=("group", "max"))
    counts = counts.reindex(checks.index).fillna(0).astype("Int64")
    outcomes = [
        "Could not run." if not ran else "Nothing found." if not reviews else _in_groups(groups)
        for ran, reviews, groups in zip(
            checks["ran"], counts["reviews"], counts["groups"], strict=True
        )
    ]
    return pd.DataFrame(
        {
            "title": [KINDS[name].title for name in checks.index],
            "meaning": [KINDS[name].meaning for name in checks.index],
            "reviews": counts["reviews"].where(checks["ran"]),
            "remark": (pd.Series(outcomes, checks.index) + " " + checks["note"]).str.strip(),
        }
    )


def _in_groups(groups: int) -> str:
    return f"In {groups:,} groups." if groups > 1 else ""


def examples(found: Search, kind: str, most: int) -> pd.DataFrame:
    """A kind's strongest findings or, if it has several groups, the strongest of the largest.

    `reviews` counts those that a line stands for.
    """
    findings = found.findings[found.findings["kind"] == kind].assign(reviews=1)
    if findings["group"].nunique() < 2:
        return findings.head(most).assign(group=pd.NA)
    findings["reviews"] = findings.groupby("group")["review"].transform("size")
    return findings.drop_duplicates("group").nsmallest(most, "group")

"""The analyses in words: products, attacks, groups and comparisons."""

from typing import Any

import pandas as pd

from starlint.core.analysis.claims import Outcome
from starlint.core.analysis.comparison import NO_COMPLAINT, OTHER_COMPLAINTS, Cohort, Comparison
from starlint.core.analysis.groups import Grouping
from starlint.core.analysis.summary import Analysis
from starlint.core.robustness.outcomes import attack_title
from starlint.core.wording import counted, scale_ends, share, shortened, signed

from .claims import FIGURE_TITLES, figure_text, say

# A sentence that names more groups or figures than this is no longer read.
_MOST_NAMED = 3
_MOST_NAMED_THEMES = 2
_OUTCOMES = {"higher": "↑ rose", "lower": "↓ fell", "same": "held", "unknown": "can't tell"}


def products_sentence(analysis: Analysis) -> str:
    """How many products the mismatches touch."""
    products, affected = analysis.products, analysis.affected_products
    total, unusual = counted(len(products), "product"), products["beyond_chance"].sum()
    return (
        f"Suspects or confirmed mismatches touch {len(affected):,} of {total}. "
        f"{f'{unusual:,}' if unusual else 'None'} {'have' if unusual > 1 else 'has'} more of "
        "them than chance explains for a product of that size."
    )


def products_method(analysis: Analysis) -> str:
    """How the table of products is to be read."""
    return (
        f"Averages are on the scale {scale_ends(analysis.scale)}. The order weighs each change by "
        "the number of ratings behind it, so that one slip on a small product can't top the "
        "list. An open suspect is one that nobody has confirmed or cleared."
    )


def empty_checks(counts: pd.DataFrame) -> str:
    """Which kinds of finding, of those in `CheckedFindings`, have none or could not be sought."""
    titles, found = counts["title"].str.lower(), counts["reviews"]
    lists = {"Nothing found": found.fillna(1) == 0, "Not possible in this file": found.isna()}
    return " ".join(f"{why}: {', '.join(titles[at])}." for why, at in lists.items() if at.any())


def attack_names(rates: pd.DataFrame) -> list[str]:
    """The name to show for each line of `Analysis.fragility`."""
    return [
        attack_title(attack) if pd.isna(typos) else counted(typos, "typo")
        for attack, typos in zip(rates["attack"], rates["typos"], strict=True)
    ]


def fragility_sentence(analysis: Analysis) -> str:
    """How accurate the tuned model is, and how often the strongest attack fooled it."""
    held_out, rates = analysis.summary.get("held_out"), analysis.fragility
    accuracy = (
        f"On reviews that it never trained on, the tuned model tells a good rating from a poor "
        f"one {held_out['accuracy']:.1%} of the time; always guessing the commoner would score "
        f"{held_out['majority_rate']:.1%}. "
        if held_out
        else ""
    )
    assert rates is not None
    worst = rates.assign(name=attack_names(rates)).loc[rates["success_rate"].idxmax()]
    if not worst["succeeded"]:
        tries = counted(rates["attacked"].sum(), "small change")
        return f"{accuracy}None of {tries} to the texts changed its mind."
    return (
        f"{accuracy}The strongest attack tried, {worst['name']}, changed its mind on "
        f"{worst['succeeded']:,} of {counted(worst['attacked'], 'review')} "
        f"({share(worst['succeeded'], worst['attacked'])})."
    )


def grouping_sentence(grouping: Grouping) -> str:
    """Which groups stand out, and in what."""
    by, notable, groups = grouping.by, grouping.notable, len(grouping.table)
    if groups < 2:
        return f"By {by}, there {'is one group' if groups else 'are no groups'}."
    if notable.empty and grouping.alike:
        return f"By {by}, complaints are about as common in each of {groups:,} groups."
    if notable.empty:
        return (
            f"By {by}, none of {groups:,} groups has clearly more complaints than the others, but "
            "the file can't show that they are equal."
        )
    parts = []
    for kind, noun in (("complaints", "complaints"), ("mismatches", "suspects")):
        if len(above := notable[notable[f"more_{kind}"]]):
            named: list[str] = []
            for line, group in above["group"].head(_MOST_NAMED).items():
                claim = grouping.claim(line, kind)
                shares = (
                    f"{_percent(claim.value)}, against {_percent(claim.reference)} in the others"
                )
                named.append(
                    f"{shortened(group, 40)} ({_percent(claim.value) if named else shares})"
                )
            more = f" and {len(above) - _MOST_NAMED} more" * (len(above) > _MOST_NAMED)
            parts.append(f"{noun} are commoner in {', '.join(named)}{more}")
    if len(themed := notable[notable["theme"] != ""]):
        group, theme = themed.iloc[0][["group", "theme"]]
        parts.append(f"“{theme}” stands out in {shortened(group, 40)}")
    mix = " The mix of products or sources differs by month, which may be why."
    return f"By {by}: {'; '.join(parts)}.{mix * grouping.may_follow_mix}"


def grouping_basis(grouping: Grouping) -> str:
    """Which reviews are in no group, or "" if all have one."""
    left_out, total = grouping.ungrouped, counted(len(grouping.reviews), "review")
    return f"Left out for having no {grouping.by}: {left_out:,} of {total}." * bool(left_out)


def with_standouts(groups: pd.DataFrame) -> pd.DataFrame:
    """Lines of `Grouping.table`, with what `stands_out` in each group in words."""
    marks = groups[["more_complaints", "more_mismatches", "theme"]].to_numpy()
    words = [
        ", ".join(filter(None, ["complaints" * a, "suspects" * b, theme and f"“{theme}”"]))
        for a, b, theme in marks
    ]
    return groups.assign(stands_out=words)


def comparison_sentence(comparison: Comparison) -> str:
    """What changed beyond chance."""
    if comparison.fresh.reviews.empty:
        return "The later audit has no review that the earlier one lacks."
    (published, implied, *rates), themes = comparison.claims
    themes = sorted(themes, key=lambda claim: -abs(claim.value - claim.reference))
    changed = [claim for claim in rates if claim.stands and not claim.by_mix][:1]
    changed += [claim for claim in themes if claim.stands and not claim.by_mix][:_MOST_NAMED_THEMES]
    average = implied if implied.stands and not published.stands else published
    if not (changed or average.stands):
        changed = [claim for claim in (*rates, *themes) if claim.stands][:1]
    # An average that the file can't tell about comes first only if nothing else is known.
    first = [] if changed and average.outcome == Outcome.UNKNOWN else [average]
    scope = "In the new reviews: " * (len(comparison.fresh.reviews) < len(comparison.new.reviews))
    return scope + " ".join(map(say, first + changed))


def parts_sentence(comparison: Comparison) -> str:
    """What has the largest part in a sure change of the average, or ""."""
    change, parts = comparison.parts.sum(), comparison.parts
    parts = parts.drop([OTHER_COMPLAINTS, NO_COMPLAINT])
    parts = parts[parts * change > 0]
    if parts.empty or not comparison.claims[0][0].stands or parts.abs().max() < 0.005:
        return ""
    name = parts.abs().idxmax()
    size = f"{signed(parts[name])} of {signed(change)}"
    if name in comparison.new.themes:
        return f"“{name}” is the theme with the largest part: {size}."
    return f"“{name}” has a larger part than any theme: {size}."


def comparison_basis(comparison: Comparison) -> str:
    """Which reviews were compared."""
    old, new, fresh = comparison.old, comparison.new, len(comparison.fresh.reviews)
    sentence = f"{old.name}: {counted(len(old.reviews), 'review')}. "
    sentence += f"{new.name}: {len(new.reviews):,}"
    if 0 < fresh < len(new.reviews):
        sentence += f", of which {fresh:,} are new. Only the new ones are tested"
    return f"{sentence}."


def comparison_figures(comparison: Comparison) -> pd.DataFrame:
    """The figures in words: `title`, `old`, `new`, and what is known of the `change`."""
    table = comparison.table
    rates = table["name"].str.endswith("rate")
    texts = {key: list(map(figure_text, table[key], rates)) for key in ("old", "new")}
    titles, change = table["name"].map(FIGURE_TITLES), table["outcome"].map(_OUTCOMES)
    change = change.mask(table["by_mix"], change.str[0] + " mix?")
    return pd.DataFrame({"title": titles, **texts, "change": change})


def comparison_text(comparison: Comparison) -> str:
    """What `starlint compare` prints."""
    figures = comparison_figures(comparison).assign(change=comparison.table["beyond_chance"])
    rows = figures[["old", "new", "change", "title"]].to_numpy().tolist()
    rows += [
        [f"{line.old:.1%}", f"{line.new:.1%}", line.beyond_chance, f"Theme: {line.name}"]
        for line in comparison.themes.itertuples()
    ]
    lines = [f"{old:>7} {new:>7} {'*' if mark else ' '} {title}" for old, new, mark, title in rows]
    heading = [comparison_sentence(comparison), comparison_basis(comparison), ""]
    footing = ["", "* Beyond chance."]
    return "\n".join([*heading, f"{'Old':>7} {'New':>7}", *lines, *footing])


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    """What `starlint compare --json` prints."""
    themes = comparison.themes

    def described(key: str, cohort: Cohort) -> dict[str, Any]:
        shares = [
            {"name": name, "reviews": round(part * len(cohort.reviews)), "share": part}
            for name, part in zip(themes["name"], themes[key], strict=True)
        ]
        facts = {"name": cohort.name, "reviews": len(cohort.reviews)}
        return facts | cohort.figures | {"themes": shares}

    return {
        "new_reviews": len(comparison.fresh.reviews),
        "old": described("old", comparison.old),
        "new": described("new", comparison.new),
        "figures": comparison.table.to_dict("records"),
        "themes": themes.to_dict("records"),
        "parts": [{"name": name, "change": part} for name, part in comparison.parts.items()],
        "finding": comparison_sentence(comparison),
    }


def _percent(part: float) -> str:
    return f"{part:.{1 if part < 0.1 else 0}%}"

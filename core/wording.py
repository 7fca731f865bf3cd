"""Numbers and ratings as a sentence needs them."""

import re
from datetime import date

import pandas as pd
from inflection import pluralize

from starlint.core.reviews import Scale


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 reply" and "2,000 replies". Give the singular."""
    return f"{count:,} {noun if count == 1 else pluralize(noun)}"


def share(part: float, whole: float) -> str:
    """A percentage that never shows a few as none."""
    return "under 0.1%" if 0 < part / whole < 0.0005 else f"{part / whole:.1%}"


def signed(change: float) -> str:
    """A change of an average, as in "+0.10"."""
    return f"{change:+.2f}".replace("-", "\N{MINUS SIGN}")


def scale_ends(scale: Scale) -> str:
    """As in "1 to 5", or "0 (No) to 1 (Yes)" where the file has words for its ratings."""
    ends = [
        f"{end:g} ({scale.name(end)})" if scale.labels else f"{end:g}"
        for end in (scale.low, scale.high)
    ]
    return " to ".join(ends)


def day_name(day: date, monthly: bool = False) -> str:
    """As in "3 Mar 2025", or "Mar 2025" for a `monthly` date."""
    return f"{day:%b %Y}" if monthly else f"{day.day} {day:%b %Y}"


def days_name(first: date, last: date, monthly: bool = False) -> str:
    """As in "on 3 Mar 2025", "from 3 Mar to 9 Apr 2025" and, if `monthly`, "in Mar 2025"."""
    if first == last:
        return f"{'in' if monthly else 'on'} {day_name(first, monthly)}"
    start = day_name(first, monthly).removesuffix(f" {last.year}")
    return f"from {start} to {day_name(last, monthly)}"


def period_name(period: pd.Period) -> str:
    """A day, week, month, quarter or year, as in "Week of 03 Mar 2025"."""
    code = period.freqstr[0]
    if code == "W":
        return f"Week of {period.start_time:%d %b %Y}"
    return period.strftime({"D": "%d %b %Y", "M": "%b %Y", "Q": "Q%q %Y", "Y": "%Y"}[code])


def without_flags(message: str) -> str:
    """A message for people who have no command line. Flags and commands are in parentheses."""
    return re.sub(r" \((--|starlint )[a-z][^()]*\)", "", message)


def shortened(text: str, characters: int) -> str:
    """On one line, and cut off with an ellipsis."""
    line = " ".join(text[: 4 * characters].split())
    return line if len(line) <= characters else f"{line[:characters].rstrip()}…"

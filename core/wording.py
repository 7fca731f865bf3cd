"""Numbers and ratings as a sentence needs them."""

import re

from starlint.core.reviews import Scale


def counted(count: int, noun: str) -> str:
    """As in "1 review" and "2,000 reviews"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: float, whole: float) -> str:
    """A percentage that never shows a few as none."""
    return "under 0.1%" if 0 < part / whole < 0.0005 else f"{part / whole:.1%}"


def scale_ends(scale: Scale) -> str:
    """As in "1 to 5", or "0 (No) to 1 (Yes)" where the file has words for its ratings."""
    ends = [
        f"{end:g} ({scale.name(end)})" if scale.labels else f"{end:g}"
        for end in (scale.low, scale.high)
    ]
    return " to ".join(ends)


def without_flags(message: str) -> str:
    """A message for people who have no command line. Flags and commands are in parentheses."""
    return re.sub(r" \((--|starlint )[a-z][^()]*\)", "", message)


def shortened(text: str, characters: int) -> str:
    """On one line, and cut off with an ellipsis."""
    line = " ".join(text[: 4 * characters].split())
    return line if len(line) <= characters else f"{line[:characters].rstrip()}…"

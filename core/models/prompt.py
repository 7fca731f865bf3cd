"""The zero-shot question, and how an answer to it is read."""

import math
import re

# About as much of a long review as the tuned model reads.
_CHARACTERS = 540


def prompt(text: str) -> str:
    if len(text) > _CHARACTERS:
        text = f"{text[: _CHARACTERS // 2]} … {text[-_CHARACTERS // 2 :]}"
    return f"Review: {text}\n\nIs this review positive or negative? Answer with one word."


def side_of(answer: str) -> float:
    """1 for positive, 0 for negative, and NaN for an answer that is not plainly one of them."""
    named = set(re.findall(r"\b(positive|negative|not)\b", answer.lower()))
    return 1.0 if named == {"positive"} else 0.0 if named == {"negative"} else math.nan

"""The model's tests, attacks and detectors, put into sentences and tables to read."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from starlint.core.models.quality import Quality
from starlint.core.robustness.detection import Detection
from starlint.core.robustness.outcomes import attack_title
from starlint.core.surprise.catalogue import detector_title
from starlint.core.surprise.evaluation import PROTOCOLS
from starlint.core.wording import shortened

# As much of a review as a list of examples has room for.
_LABEL_CHARACTERS = 70


def attack_text(rates: pd.DataFrame) -> str:
    """A line for each row of `success_rates`."""
    return "\n".join(map(_rate_sentence, rates.itertuples()))


def _rate_sentence(line: Any) -> str:
    typos = getattr(line, "typos", None)
    title = attack_title(line.attack) + ("" if pd.isna(typos) else f", {typos}")
    if not line.attacked:
        return f"{title}: no text could be attacked"
    parts = [f"{line.succeeded:,} of {line.attacked:,} fooled the model ({line.success_rate:.1%})"]
    if pd.notna(line.words_changed):
        parts.append(f"{line.words_changed:.1f} words changed in a success")
    if pd.notna(line.queries):
        parts.append(f"{line.queries:.1f} queries a review")
    return f"{title}: {', '.join(parts)}"


def rate_table(rates: pd.DataFrame) -> pd.DataFrame:
    """Each attack's `success_rates`, under headings."""
    return pd.DataFrame(
        {
            "Attack": rates["attack"].map(attack_title),
            "Fooled the model": 100 * rates["success_rate"],
            "95% interval": rates["low"].combine(rates["high"], "{:.1%} to {:.1%}".format),
            "Successes": rates["succeeded"],
            "Tries": rates["attacked"],
            "Words changed": rates["words_changed"],
            "Queries": rates["queries"],
        }
    )


def style_note(attacks: Iterable[str]) -> str:
    """What "-style" means, if it is in the title of one of these attacks; else empty."""
    if any("-style" in attack_title(attack) for attack in attacks):
        return "“-style” marks a published attack that is rebuilt here with other word lists."
    return ""


def engine_note(engines: Iterable[str]) -> str:
    """Says what made the typos and contractions; empty if that was not recorded."""
    notes = {
        "checklist": "The changes were made by CheckList (Ribeiro et al.).",
        "starlint": "The changes were made by starlint's own engine, which equals CheckList's. "
        "`python run.py install --checklist` installs the original.",
    }
    return " ".join(notes[engine] for engine in engines)


def example_label(attack: str, text: str) -> str:
    """How a list names one attacked review."""
    return f"{attack_title(attack)}: {shortened(text, _LABEL_CHARACTERS)}"


def reads_as(high: float, backwards: bool) -> str:
    """What a probability of the high side says, in Markdown. `backwards`: high is a complaint."""
    tone = "praise" if (high > 0.5) != backwards else "a complaint"
    return f"**{tone}** ({min(max(high, 1 - high), 0.99):.0%} sure)"


def mark_edits(original: str, attacked: str) -> list[tuple[str, bool]]:
    """The attacked text in pieces, each with whether the attack changed it."""
    before, after = (re.findall(r"\s+|\S+", text) for text in (original, attacked))
    steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [
        ("".join(after[start:end]), tag != "equal")
        for tag, _, _, start, end in steps
        if end > start
    ]


def detection_text(detection: Detection) -> str:
    """The headline, a grid of AUCs for each protocol, and a line for each evading attack."""
    figures, parts = detection.figures, [f"{detection.headline}\n{detection.context}"]
    for protocol in PROTOCOLS if len(figures) else ():
        parts.append(f"AUC, {protocol} class\n{_grid(figures[figures['protocol'] == protocol])}")
    if len(detection.evasions):
        parts.append("\n".join(map(_evasion_sentence, detection.evasions.itertuples())))
    return "\n\n".join(parts)


def _grid(figures: pd.DataFrame) -> str:
    lines = {
        attack_title(attack, None if pd.isna(typos) else typos): {
            "successes": cell["successes"].iloc[0],
            **dict(zip(cell["detector"], cell["auc"], strict=True)),
        }
        for (attack, typos), cell in figures.groupby(["attack", "typos"], dropna=False, sort=False)
    }
    return pd.DataFrame.from_dict(lines, orient="index").to_string(float_format="{:.3f}".format)


def _evasion_sentence(line: Any) -> str:
    return (
        f"{attack_title(line.attack)}, {'knowing' if line.adaptive else 'blind to'} "
        f"{detector_title(line.detector)}: fooled the model unnoticed in {line.succeeded} of "
        f"{line.attacked} reviews ({line.low:.0%} to {line.high:.0%}), with {line.queries:.0f} "
        "queries each"
    )


def figure_table(figures: pd.DataFrame) -> pd.DataFrame:
    """Each detector's `Detection.figures` on one attack, under headings."""
    return pd.DataFrame(
        {
            "Detector": figures["detector"].map(detector_title),
            "AUC": figures["auc"],
            "95% interval": figures["auc_low"].combine(figures["auc_high"], "{:.3f}–{:.3f}".format),
            "Recall": figures["recall"],
            "F1": figures["f1"],
        }
    )


def evasion_table(rates: pd.DataFrame) -> pd.DataFrame:
    """`Detection.evasions`, under headings."""
    return pd.DataFrame(
        {
            "Attack": rates["attack"].map(attack_title),
            "Detector": rates["detector"].map(detector_title),
            "False alarms": rates["false_positive_rate"].map("{:.0%}".format),
            "Attacker": rates["adaptive"].map({True: "Knows it", False: "Blind"}),
            "Fooled the model unnoticed": [
                f"{line.succeeded} of {line.attacked} ({line.success_rate:.0%})"
                for line in rates.itertuples()
            ],
            "95% interval": rates["low"].combine(rates["high"], "{:.0%}–{:.0%}".format),
            "Versions tried": rates["queries"].round(),
        }
    )


def tuning_headline(quality: Quality, as_is: bool) -> str:
    """What tuning gained over a ridge head on the untuned encoder, on held-out reviews."""
    reads = f"reads {quality.accuracy:.1%} of held-out reviews correctly"
    if as_is:
        return f"The model {reads}."
    return f"After tuning, the model {reads}, against {quality.frozen_accuracy:.1%} before."

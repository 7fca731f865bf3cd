"""The arguments that say how to audit, and on what."""

import argparse
import sys
from dataclasses import fields

from starlint.core.settings import EFFORTS, Settings


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, Settings()
    add("--effort", choices=EFFORTS, default=default.effort, help="default: %(default)s")
    add(
        "--model",
        default=default.model,
        metavar="NAME",
        help="the encoder to tune, or its folder (default: by the reviews' languages)",
    )
    add("--as-is", action="store_true", help="--model is your own classifier: audit it untuned")
    add(
        "--judge",
        default=default.judge,
        metavar="NAME_OR_URL",
        help="the model that reads the suspects, or an OpenAI-compatible server as URL#MODEL, to "
        "which reviews are then sent (default: by the reviews' languages)",
    )
    add("--predictions", metavar="COL", help="the column with your own model's predicted ratings")
    add(
        "--star-model",
        default=default.star_model,
        metavar="NAME",
        help="a classifier that reads the suspects beside the judge, or its folder",
    )
    add("--layer", type=int, metavar="N", help="the layer to score and map (default: the last)")
    add("--seed", type=int, default=default.seed, metavar="N")
    add("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps (default: a GPU that works)")


def chosen_settings(arguments: argparse.Namespace) -> Settings:
    """Warns if they send reviews to a server."""
    given = vars(arguments)
    settings = Settings(**{f.name: given[f.name] for f in fields(Settings) if f.name in given})
    if settings.server:
        print(f"The suspects' texts will be sent to {settings.server}.", file=sys.stderr)
    return settings

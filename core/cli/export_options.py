"""The arguments that say which files to read, and how."""

import argparse
from dataclasses import fields
from pathlib import Path

from starlint.core.reviews import Choices, ColumnsError, Export, forget, read_export
from starlint.core.store.home import choices_folder


def add_reading_arguments(parser: argparse.ArgumentParser, remembers: bool = True) -> None:
    """`remembers` says that the command applies the corrections made in the dashboard."""
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="an export, or several of one layout"
    )
    group = parser.add_argument_group(
        "how to read the file",
        "Found by itself unless given. COL is a name or, in a file without a header, a letter "
        "(or a position from 0).",
    )
    group.add_argument(
        "--text", action="append", metavar="COL", help="a text or title column; may be repeated"
    )
    group.add_argument("--rating", metavar="COL")
    group.add_argument("--scale", nargs=2, type=float, metavar=("LOW", "HIGH"))
    group.add_argument(
        "--rating-order", nargs="+", metavar="ANSWER", help="the ratings' words, worst first"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as windows-1251 or gbk")
    if remembers:
        group.add_argument(
            "--forget",
            action="store_true",
            help="forget the corrections that the dashboard remembers for files with these columns",
        )
    for name in ("--product", "--date", "--author"):
        group.add_argument(name, metavar="COL", help='"" for none')
    order = group.add_mutually_exclusive_group()
    for flag, value, example in (("--day-first", True, "1 Feb"), ("--month-first", False, "2 Jan")):
        order.add_argument(
            flag, dest="day_first", action="store_const", const=value, help=f"01/02 is {example}"
        )


def chosen_reading(arguments: argparse.Namespace) -> Choices:
    return Choices.of(**{f.name: getattr(arguments, f.name) for f in fields(Choices)})


def read_files(arguments: argparse.Namespace) -> Export:
    choices = chosen_reading(arguments)
    if not arguments.forget:
        return read_export(arguments.files, choices, choices_folder())
    try:
        export = read_export(arguments.files, choices)
    except ColumnsError as error:
        forget(error.columns, choices_folder())
        raise
    forget(export.reading.columns, choices_folder())
    return export

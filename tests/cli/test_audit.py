import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from starlint.core.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "shop.csv"
    path.write_text("stars;comment\n5;Works well.\n5;Awful, broke at once.\n1;Junk.\n4;Nice.\n2;\n")
    return path


def test_inspect_prints_the_reading_without_importing_torch(export):
    code = "import sys, starlint.core.cli as c; c.main(); assert 'torch' not in sys.modules"
    command = [sys.executable, "-c", code, "inspect", export, "--json"]
    reading = json.loads(subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout)
    assert (reading["rows"], reading["usable_rows"], reading["scale"]) == (5, 4, [1, 5])
    assert (reading["text_columns"], reading["rating_column"]) == (["comment"], "stars")
    assert list(reading["skipped"].values()) == [1]


def test_letters_that_the_output_cannot_hold_are_escaped(export):
    export.write_text("stars;treść\n5;Works well.\n1;Junk.\n", encoding="utf-8")
    command = [
        sys.executable,
        "-c",
        "from starlint.core.cli import main; main()",
        "inspect",
        export,
    ]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"tre\u015b\u0107" in subprocess.check_output(command, cwd=ROOT, env=environment)


def test_inspect_follows_the_options(export, capsys):
    assert main(["inspect", str(export), "--scale", "0", "10", "--text", "COMMENT"]) == 0
    assert "0 to 10" in capsys.readouterr().out


@pytest.mark.parametrize(("share", "status"), [("0.2", 1), ("20%", 1), ("0.25", 0)])
def test_the_gate_trips_when_suspects_exceed_the_share(
    export, tiny_flags, tmp_path, capsys, share, status
):
    options = ["--out", str(tmp_path / "a"), "--fail-over", share, *tiny_flags]
    assert main(["audit", str(export), *options]) == status
    printed = capsys.readouterr()
    assert "Suspects: 1 of 4" in printed.out
    assert "the judge" in printed.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--rating", "score"], "score"),
        (["--seed", "-1"], "seed"),
        (["--layer", "0"], "layer"),
        (["--scale", "5", "5"], "scale"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(export, tmp_path, capsys, options, cause):
    assert main(["audit", "--out", str(tmp_path / "a"), str(export), *options]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message


def test_a_file_is_no_place_for_an_audit(export, capsys):
    assert main(["audit", str(export), "--out", str(export)]) == 2
    assert "Choose an empty" in capsys.readouterr().err


def test_serve_refuses_a_folder_that_is_no_audit(tmp_path, capsys):
    assert main(["serve", str(tmp_path)]) == 2
    assert "is not an audit" in capsys.readouterr().err

"""Seeded kills of audits, migrations and verdict writers lose nothing that was acknowledged."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded torch"),
]


@pytest.mark.parametrize(("work", "kills"), [("audits", 4), ("migrations", 30), ("verdicts", 100)])
def test_nothing_acknowledged_is_lost(work, kills, short_export, tiny_options, tmp_path):
    # Just enough reviews to fine-tune on, as each kill pays for part of an audit.
    pd.read_csv(short_export)[:130].to_csv(export := tmp_path / "few.csv", index=False)
    given = {"export": str(export), "options": tiny_options, "folder": str(tmp_path)}
    script = Path(__file__).with_name("kills.py")
    command = [sys.executable, script, work, str(kills), json.dumps(given)]
    one_thread = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    subprocess.run(command, env=os.environ | one_thread, check=True, timeout=900)

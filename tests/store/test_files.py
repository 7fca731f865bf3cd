from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from starlint.core.errors import StarlintError
from starlint.core.store import files


def refuse(monkeypatch, owner, name, times):
    """As Windows does while another process replaces the file."""
    real, left = getattr(owner, name), [None] * times

    def refusing(*arguments, **options):
        if left:
            raise PermissionError(13, "Access is denied", left.pop())
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, refusing)
    monkeypatch.setattr(files, "_PAUSE_SECONDS", 0)


@pytest.mark.parametrize(
    ("write", "read", "value", "opener"),
    [
        (files.write_json, files.read_json, {"a": [1]}, (Path, "read_bytes")),
        (files.write_table, files.read_table, pd.DataFrame({"a": [1]}), (pd, "read_parquet")),
        (files.write_arrays, files.read_arrays, {"a": np.ones(1)}, (np, "load")),
    ],
)
def test_a_read_that_is_refused_for_a_moment_is_tried_again(
    tmp_path, monkeypatch, write, read, value, opener
):
    write(tmp_path / "file.npz", value)
    refuse(monkeypatch, *opener, times=3)
    assert list(read(tmp_path / "file.npz")["a"]) == [1]


def test_a_file_that_stays_refused_is_not_called_damaged(tmp_path, monkeypatch):
    refuse(monkeypatch, Path, "read_bytes", times=1000)
    with pytest.raises(StarlintError, match="Check its permissions"):
        files.checked(files.read_json, tmp_path / "file.json")

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from starlint.core.store import database
from starlint.core.store.folder import VERDICTS_FILE, AuditFolder
from starlint.core.verdicts.log import record, whole_log
from starlint.core.verdicts.sample import planned_sample, sample_design

FORMAT_1 = Path(__file__).parent.parent / "stored" / "format-1"


@pytest.fixture
def old(tmp_path):
    return AuditFolder(shutil.copytree(FORMAT_1, tmp_path / "old"))


def version(audit):
    with closing(sqlite3.connect(audit.path / VERDICTS_FILE)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_format_1_is_read_untouched_and_migrated_by_the_first_write(old):
    log, sample = whole_log(old), planned_sample(old)
    assert (len(log), set(log["kind"]), len(sample)) == (4, {"mismatch"}, 25)
    assert (old.path / VERDICTS_FILE).read_bytes() == (FORMAT_1 / VERDICTS_FILE).read_bytes()
    record(old, [0], "right", "C")
    assert version(old) == 3
    assert whole_log(old)[:4].equals(log) and planned_sample(old).equals(sample)
    assert whole_log(old)["action"].iloc[-1] == log["action"].max() + 1
    sizes = sample_design(old)["stratum"].value_counts()
    assert sizes.to_dict() == sample.groupby("stratum")["stratum_size"].first().to_dict()


def test_a_migration_that_is_cut_short_leaves_format_1(old):
    with pytest.raises(KeyboardInterrupt), database.appending(old):
        raise KeyboardInterrupt
    assert (old.path / VERDICTS_FILE).read_bytes() == (FORMAT_1 / VERDICTS_FILE).read_bytes()


def test_a_commit_is_flushed_with_its_folder(old):
    with database.appending(old) as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() == (3,)


def test_a_full_disk_is_named_and_loses_nothing(old):
    record(old, [0], "right", "C")
    with pytest.raises(database.DatabaseError, match="disk is full") as raised:  # noqa: SIM117
        with database.appending(old) as connection:
            connection.execute("PRAGMA max_page_count = 1")
            connection.execute("INSERT INTO cause_lists VALUES (NULL, zeroblob(99999), '')")
    assert "restore" not in str(raised.value)
    assert len(whole_log(old)) == 5


def test_a_format_1_sample_is_followed_though_it_names_only_the_drawn_reviews(make_audit):
    lines = [(5, f"Review {n}", n / 100 - 1) for n in range(200)]
    may = make_audit(lines)
    with closing(sqlite3.connect(may.path / VERDICTS_FILE)) as connection:
        connection.executescript(
            f"""{database._VERSION_1}; PRAGMA user_version = 1;
            INSERT INTO sample VALUES (1, 7, 0, 10), (2, 15, 1, 20), (3, 150, 2, 170);
            INSERT INTO sample_sizes VALUES (3, '')"""
        )
    design = sample_design(may).sort_index()
    assert design["stratum"].tolist() == [0] * 10 + [1] * 20 + [2] * 170
    assert design.index[design["planned"]].tolist() == [7, 15, 150]

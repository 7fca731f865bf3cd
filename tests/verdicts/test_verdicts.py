import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import starlint
from starlint.core.audit.triage import load_worklist
from starlint.core.errors import StarlintError
from starlint.core.store.folder import VERDICTS_FILE
from starlint.core.verdicts import log as verdicts
from starlint.core.verdicts.agreement import agreement, disputes, running_yield
from starlint.core.verdicts.log import current_verdicts, record, standing_verdicts, undo, whole_log


def test_the_last_word_stands_and_undo_brings_back_the_one_before(shop):
    record(shop, [1], "right", "A")
    record(shop, [1, 3], "mismatch", "A", 3, "delivery", "'); DROP TABLE verdicts; --")
    opened = starlint.open_audit(shop.path).verdicts
    assert opened[["row", "verdict", "corrected_rating"]].values.tolist() == [
        [2, "mismatch", 3],
        [4, "mismatch", 3],
    ]
    assert opened["note"][0] == "'); DROP TABLE verdicts; --"
    assert (undo(shop, "B"), undo(shop, "A")) == ([], [1, 3])
    assert current_verdicts(shop)["verdict"].to_dict() == {1: "right"}
    assert whole_log(shop)["undone"].notna().tolist() == [False, True, True]


@pytest.mark.parametrize("change", ["DELETE FROM verdicts", "UPDATE verdicts SET who = 'B'"])
def test_the_log_is_append_only(shop, change):
    record(shop, [1], "right", "A")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sqlite3.connect(shop.path / VERDICTS_FILE).execute(change)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (([1], "right", " "), "name"),
        (([1], "fake", "A"), "no verdict"),
        (([99], "right", "A"), "not in this audit"),
        (([1], "mismatch", "A"), "rating that it should have"),
        (([1], "mismatch", "A", 7), "from 1 to 5"),
        (([1, 3], "mismatch", "A", 1), "Rated 1, should be 1 is not a mismatch"),
        (([1], "mismatch", "A", 1, "", "", "triage", "duplicate"), "Choose confirmed"),
        (([1], "right", "A", None, "", "", "triage", "fake"), "no kind of finding"),
    ],
)
def test_a_bad_verdict_is_refused_whole(shop, given, cause):
    with pytest.raises(StarlintError, match=cause):
        record(shop, *given)
    assert whole_log(shop).empty


def test_ten_writers_at_once_lose_nothing(shop):
    def write(number):
        for review in range(6):
            record(shop, [review], "right", f"auditor {number}")

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(write, range(10)))
    assert len(standing_verdicts(shop)) == whole_log(shop)["action"].nunique() == 60


def test_agreement_and_disputes_by_hand(shop):
    record(shop, [0, 1], "mismatch", "A", 3)
    record(shop, [2, 3], "right", "A")
    record(shop, [0], "mismatch", "B", 3)
    record(shop, [1, 2, 3, 4], "right", "B")
    standing = standing_verdicts(shop)
    # They agree on 3 of 4, and chance gives 1/2 × 1/4 + 1/2 × 3/4 = 1/2.
    assert agreement(standing).values.tolist() == [["A", "B", 4, 3, 0.5]]
    assert disputes(standing, shop.scale).to_dict() == {
        1: "A: Mismatch, should be 3; B: Rating is right"
    }
    assert current_verdicts(shop).loc[1, "verdict"] == verdicts.DISPUTED
    assert pd.isna(current_verdicts(shop).loc[1, "corrected_rating"])
    assert set(standing_verdicts(shop, who="A")["who"]) == {"A"}


def test_names_that_differ_in_case_or_spacing_are_one_auditor(shop):
    record(shop, [0, 1], "right", "Ana María")
    record(shop, [1], "unclear", "anamari\u0301a")
    record(shop, [2], "right", "ANA\u00a0MARÍA")
    record(shop, [2], "right", "Ana")
    standing = standing_verdicts(shop, " ana  maría")
    assert standing[["review", "verdict", "who"]].values.tolist() == [
        [0, "right", "Ana María"],
        [1, "unclear", "Ana María"],
        [2, "right", "Ana María"],
    ]
    assert agreement(standing_verdicts(shop))[["first", "second"]].values.tolist() == [
        ["Ana", "Ana María"]
    ]
    assert len(running_yield(standing, "ana maría", load_worklist(shop)["copies"]).latest) == 3
    assert verdicts.undo(shop, "Ana maría") == [2]


def test_summary_counts_the_verdicts_on_every_kind(make_audit, draw):
    text = "The same eight words or more, sent in again and again"
    audit = make_audit([(5, text + end, 1) for end in ("", " today", " now")] + [(1, "Poor", -1)])
    record(audit, [0], "confirmed", "A", kind="near_duplicate")
    record(audit, [1, 2], "right", "A", kind="near_duplicate")
    kinds = draw("summary", audit).dataframe[0].value
    assert kinds.loc["near_duplicate", ["reviews", "confirmed", "cleared"]].tolist() == [3, 1, 2]


def test_copies_count_once_in_the_yield(shop):
    queue = load_worklist(shop)
    record(shop, [5, 4], "right", "A")
    record(shop, [1], "mismatch", "A", 1)
    record(shop, [3], "mismatch", "A", 5, source="sample")
    found = running_yield(standing_verdicts(shop), "A", queue["copies"])
    assert found.sentence == "1 of the last 2 was real"


def test_damaged_or_newer_verdicts_are_explained_and_left_alone(shop):
    path = shop.path / VERDICTS_FILE
    sqlite3.connect(path).execute("PRAGMA user_version = 99")
    with pytest.raises(StarlintError, match="format version 99"):
        current_verdicts(shop)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(StarlintError, match="restore it"):
        record(shop, [1], "right", "A")
    assert path.read_bytes() == b"not a database" * 100


def test_different_corrections_are_a_dispute(shop):
    audit = starlint.open_audit(shop.path)
    audit.judge(4, "mismatch", rating=5, who="A")
    audit.judge(4, "mismatch", rating=3, who="B")
    (line,) = audit.verdicts.itertuples()
    assert line.verdict == "disputed" and pd.isna(line.corrected_rating)
    assert audit.agreement[["both", "agreed"]].values.tolist() == [[1, 0]]


def test_a_press_that_is_sent_twice_is_stored_once(shop):
    for _ in range(2):
        undo(shop, "A", receipt="0")  # There is nothing to undo yet, and it must stay so.
        record(shop, [0], "right", "A", receipt="1")
        record(shop, [1], "right", "A", receipt="2")
        undo(shop, "A", of="1", receipt="3")
    assert whole_log(shop)["undone"].notna().tolist() == [True, False]


def test_python_judges_any_kind_by_row(shop):
    audit = starlint.open_audit(shop.path)
    audit.causes = ["Scale read backwards", "App crashes"]
    audit.judge([2, 4], "mismatch", cause=audit.causes[0], who="A")
    audit.judge(2, "confirmed", kind="duplicate", who="A")
    assert audit.log[["row", "kind", "verdict", "cause"]].values.tolist() == [
        [2, "duplicate", "confirmed", ""],
        [4, "mismatch", "mismatch", "backwards"],
        [2, "mismatch", "mismatch", "backwards"],
    ]
    assert audit.verdicts["corrected_rating"].tolist() == [1, 5]
    assert audit.undo(who="A") == 1 and len(audit.verdicts) == 2
    with pytest.raises(StarlintError, match="Row 0 is not in the queue"):
        audit.judge(0, "right")
    with pytest.raises(StarlintError, match="Row 1 is not in the sample"):
        audit.judge(1, "right", in_sample=True)


@pytest.mark.parametrize(
    ("lean", "in_sample", "corrected"), [(-0.5, False, 2), (0.5, False, 1), (-0.5, True, 1)]
)
def test_a_mismatch_gets_the_suggested_rating_or_else_the_mirrored(
    make_audit, lean, in_sample, corrected
):
    audit = starlint.open_audit(make_audit([(5, "So so", lean), (1, "Poor", -1)]).path)
    audit.sample(2)
    audit.judge(1, "mismatch", in_sample=in_sample)
    assert audit.verdicts["corrected_rating"].tolist() == [corrected]

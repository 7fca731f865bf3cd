"""`Audit.clean`, `scores` and `did_it_help`, with their command and pages."""

import re
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.export.evaluation import CleaningEvaluation, interval
from starlint.core.jobs import runner

ROOT = Path(__file__).parents[2]
LAMP = "This lamp gives a warm light and the arm stays where I put it every time"
LINES = [
    (5, "Awful junk", -1),
    (5, "Broke at once", -1),
    (5, LAMP, 1),
    (4, LAMP, 1),
    (5, "Lovely, ask jo@example.org", 1),
    (1, "sdkfjh skdjfh ksjdhf", -1),
    (1, "Poor", -1),
]


@pytest.fixture
def shop(make_audit):
    return starlint.open_audit(make_audit(LINES).path)


def changes(log):
    return [*log[["row", "action", "kind", "basis"]].itertuples(index=False, name=None)]


def test_nothing_changes_without_a_verdict_or_a_request(shop):
    frame, log = shop.clean()
    assert frame.to_numpy().tolist() == [[rating, text] for rating, text, _ in LINES]
    assert log.empty


def test_verdicts_are_acted_on_and_false_alarms_outlast_trust(shop):
    shop.judge(1, "mismatch", rating=2)
    shop.judge(2, "right")
    shop.judge(3, "confirmed", kind="duplicate")
    shop.judge(6, "right", kind="gibberish")
    frame, log = shop.clean(["gibberish"], relabel=True, mask=True)
    assert changes(log) == [
        (1, "relabel", "mismatch", "verdict"),
        (3, "drop", "duplicate", "verdict"),
        (5, "mask", "personal_data", "trust"),
    ]
    assert frame["rating"].to_dict() == {0: 2, 1: 5, 3: 4, 4: 5, 5: 1, 6: 1}
    assert frame.at[4, "text"] == "Lovely, ask [e-mail address]"
    assert shop.clean(relabel=False).frame.at[0, "rating"] == 5


def test_a_neutral_mismatch_is_relabelled_on_a_verdict_or_a_request(make_audit):
    audit = starlint.open_audit(make_audit([(3, "Useless", -1), (3, "Superb", 1), *LINES[:1]]).path)
    assert audit.clean(relabel=True).frame["rating"].tolist() == [3, 3, 1]
    assert audit.clean(relabel="neutral_mismatch").frame["rating"].tolist() == [1, 5, 5]
    audit.judge(2, "confirmed", kind="neutral_mismatch")
    assert changes(audit.clean().log) == [(2, "relabel", "neutral_mismatch", "verdict")]
    assert audit.summary["expected"]["mismatches"] <= 1


def test_the_copy_that_stays_is_one_that_nothing_else_drops(make_audit):
    lines = [(1, LAMP, 1), (5, LAMP, 1), (5, LAMP, 1), (1, "Poor", -1)]
    audit = starlint.open_audit(make_audit(lines).path)
    assert audit.clean("duplicate").frame.index.tolist() == [0, 3]
    assert audit.clean(["duplicate", "mismatch"]).frame.index.tolist() == [1, 3]


@pytest.mark.parametrize("asked", [{"drop": ["junk"]}, {"drop": True}, {"relabel": ["spam"]}])
def test_a_wrong_request_names_the_choices(shop, asked):
    with pytest.raises(starlint.StarlintError, match="mismatch"):
        shop.clean(**asked)


@pytest.mark.parametrize(
    ("labels", "index"),
    [
        (pd.Categorical(["negative", "positive"]), pd.Index([7, 7, 3, 9, 1, 0])),
        (np.array([0, 1], "int8"), pd.Index(list("fedcba"), name="key")),
        (np.array([False, True]), pd.MultiIndex.from_product([["x", "y"], [3, 2, 1]])),
    ],
    ids=["words", "numbers", "truths"],
)
def test_results_are_on_the_users_index_and_in_their_labels(labels, index, tiny_options, tmp_path):
    texts = ["Awful junk, it broke", LAMP, LAMP, None, "Lovely", "Awful"]
    columns = {
        "text": texts,
        "label": labels[[1, 1, 1, 0, 1, 0]],
        "part": ["train", "train", "test"] * 2,
    }
    given = pd.DataFrame(columns, index)
    before = given.copy()
    audit = starlint.audit(
        given, tmp_path, rating="label", split="part", effort="quick", **tiny_options
    )
    for scores in (audit.scores, starlint.open_audit(tmp_path).scores):
        assert scores.index.equals(index)
        assert scores["leakage"].tolist() == [False, True, True, False, False, False]
        assert scores["skipped"].iloc[3] == "no text"
    assert audit.scores["suggested_rating"].iloc[0] == labels[0]
    audit.judge(1, "mismatch", rating=audit.summary["scale"][0])
    frame, log = audit.clean("leakage")
    expected = given.assign(label=labels[[0, 1, 1, 0, 1, 0]]).iloc[[0, 2, 3, 4, 5]]
    pd.testing.assert_frame_equal(frame, expected)
    pd.testing.assert_frame_equal(given, before)
    assert log.index.equals(index[:2]) and log["new_rating"].iloc[0] == labels[0]


def test_a_notebook_shows_the_counts_and_takes_the_name_as_text(shop):
    shop.name = "<script>"
    shown = shop._repr_html_()
    assert "<script>" not in shown and re.search(r"<th>gibberish</th>\s*<td>1<", shown)


def test_the_command_writes_the_table_and_its_log(shop, tmp_path, capsys):
    command = ["clean", str(shop.folder), "--drop", "duplicate", "mismatch", "--mask", "--out"]
    assert main([*command, str(tmp_path / "t.parquet")]) == 0
    assert "3 dropped, 0 relabelled, 1 masked" in capsys.readouterr().out
    assert pd.read_parquet(tmp_path / "t.parquet")["rating"].tolist() == [5, 5, 1, 1]
    assert pd.read_csv(tmp_path / "t-changes.csv")["row"].tolist() == [1, 2, 4, 5]
    assert main([*command, str(shop.folder / "queue.csv")]) == 2


def test_the_interval_by_hand():
    # The standard deviation is 1, and Student's t for 2 degrees of freedom is 4.303.
    reach = 4.303 * (1 / 3 + 1 / 3) ** 0.5
    assert interval(pd.Series([1, 2, 3])) == pytest.approx((2, 2 - reach, 2 + reach), abs=1e-3)


@pytest.mark.parametrize(
    ("gains", "by_chance", "outcome"),
    [
        ([2, 2.1], 0, "helped"),
        ([2, 2.1], 3, "no difference"),
        ([-1, 3], 0, "no difference"),
        ([-2, -2.1], 0, "hurt"),
    ],
)
def test_only_a_gain_beyond_chance_counts_as_help(gains, by_chance, outcome):
    raw = np.full(10, 0.8)
    arms = {
        "raw": raw,
        "cleaned": raw + np.tile(gains, 5) / 100,
        "random rows dropped": raw + by_chance / 100,
    }
    evaluation = CleaningEvaluation(5, 0, 100, arms)
    assert evaluation.outcome == outcome and outcome in evaluation.sentence


@pytest.fixture
def noisy(make_audit):
    """Each review has two of 150 words of its side, and a quarter of the ratings are mirrored."""
    random = np.random.default_rng(0)
    sides = random.choice([-1, 1], 1500)
    ratings = 3 + 2 * sides * random.choice([-1, 1], 1500, p=[0.25, 0.75])
    texts = [
        " ".join(f"w{'ab'[int(side > 0)]}{n}" for n in random.integers(150, size=2))
        for side in sides
    ]
    return make_audit([*zip(ratings, texts, sides, strict=True), (5, LAMP, 1), (5, LAMP, 1)])


def test_dropping_wrong_ratings_helps_and_dropping_one_copy_does_not(noisy, shop):
    audit = starlint.open_audit(noisy.path)
    evaluation = audit.did_it_help("mismatch")
    assert evaluation.outcome == "helped"
    # The held-out reviews keep their wrong ratings, so no training can score far above 75%.
    assert evaluation.table.at["cleaned", "auc"] < 0.79
    assert audit.did_it_help("duplicate").outcome == "no difference"
    with pytest.raises(starlint.StarlintError, match="nothing to compare"):
        audit.did_it_help()
    with pytest.raises(starlint.StarlintError, match="20 different reviews"):
        shop.did_it_help("duplicate")


def test_the_pages_offer_the_cleaning_and_show_its_test(noisy, draw):
    page = draw("report", noisy)
    page.multiselect[0].select("duplicate").run()
    assert any("1 dropped" in caption.value for caption in page.caption)
    runner.run(noisy, "proof", drop=["mismatch"], relabel=None, mask=None)
    assert draw("report", noisy).success[0].value.startswith("Cleaning helped.")


@pytest.mark.slow
def test_the_manuals_ten_lines(tmp_path, monkeypatch, capsys, tiny_options):
    page = (ROOT / "docs" / "cleaning.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"(?s)```python\n(.*?)```", page)
    assert len(code.splitlines()) <= 10
    shutil.copy(ROOT / "sample_data" / "reviews.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(starlint, "audit", partial(starlint.audit, **tiny_options))
    exec(code, names := {})
    assert names["training"].index.equals(
        names["reviews"].index.difference(names["log"].query("action == 'drop'").index)
    )
    assert len(names["training"]) < len(names["reviews"])
    assert "95% interval" in capsys.readouterr().out


def test_rows_repeated_with_their_id_are_duplicates_however_short(make_audit):
    lines = [(5, "Great app", 1), (1, "Crashes", -1)] * 3 + [(5, "Great app", 1)]
    audit = starlint.open_audit(make_audit(lines, review_id=list("abababc")).path)
    assert audit.findings.query("kind == 'duplicate'")["row"].sort_values().tolist() == [
        *range(1, 7)
    ]
    assert audit.clean("duplicate").frame["review_id"].tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_dropped_from_a_chain_is_a_near_copy_of_one_that_stays(make_audit, seed):
    words = [f"{first}{second}" for first in ("al", "be", "co", "du") for second in "bdfgklmnprst"]
    starts = np.random.default_rng(seed).permutation(np.arange(0, 28, 2))
    texts = [" ".join(words[start : start + 20]) for start in starts]
    audit = starlint.open_audit(make_audit([(1, text, -1) for text in texts]).path)
    kept = starts[audit.clean("near_duplicate").frame.index]
    # Texts 4 words apart share 15 of 23 word pairs, and 6 apart only 13 of 25.
    assert np.abs(starts[:, None] - kept).min(axis=1).max() <= 4
    assert np.diff(np.sort(kept)).min() > 4

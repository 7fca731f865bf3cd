import numpy as np
import pandas as pd

from starlint.core.findings.bursts import find_bursts
from starlint.core.findings.checks import check_authors, check_file
from starlint.core.reviews.copies import find_copies

TEXT = "This lamp gives a warm light and the arm stays where I put it every time"


def test_copies_and_near_copies():
    other = "The pan warped on the first day and the handle came loose soon after that"
    texts = [TEXT, f"{TEXT.upper()}!!", TEXT.replace("lamp", "torch"), other, "Great", "Great"]
    texts += ["Never came, order #48213", "Never came, order #90177"]
    found = find_copies(pd.Series(texts))
    assert found["long"].tolist() == [True] * 4 + [False] * 4
    assert pd.factorize(found["exact"])[0].tolist() == [0, 0, 1, 2, 3, 3, 4, 5]
    assert pd.factorize(found["near"])[0].tolist() == [0, 0, 0, 1, 2, 2, 3, 3]


def test_a_burst_is_found_and_an_even_flow_has_none():
    days = np.random.default_rng(0).integers(0, 365, 600)
    dates = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta([*days, *[100] * 25], "D"))
    products = pd.Series("Lamp", dates.index)
    assert find_bursts(dates[:600], products).empty
    assert set(dates[find_bursts(dates, products).index]) == {dates[600]}


def test_an_author_stands_out_only_beyond_chance_and_is_named_only_on_request():
    authors = ["backwards"] * 3 + ["busy"] * 150 + [f"user {n}" for n in range(150)]
    flagged = np.isin(np.arange(303), [0, 1, 2, 10, 20, 200])
    reviews = pd.DataFrame({"author": authors, "flagged": flagged})
    assert [group.subject for group in check_authors(reviews, names=True).groups] == ["backwards"]
    assert [group.subject for group in check_authors(reviews, names=False).groups] == ["Author 1"]


def test_checks_that_found_nothing_or_could_not_run_are_listed(make_audit):
    audit = make_audit([(5, TEXT, 1), (1, TEXT, 1)])
    outcomes = [check.outcome for check in check_file(audit.records(), audit.reading.scale)]
    assert outcomes == ["Found", "Nothing found", "Could not run"]

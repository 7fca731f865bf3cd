import pandas as pd
import pytest

from starlint.core.findings.clusters import telling_words
from starlint.core.findings.map import mapped_rows
from starlint.core.judging.verdicts import record
from starlint.core.report.charts.map import _annotations
from starlint.core.report.summary import Analysis


def findings(audit):
    return Analysis(audit, audit.queue(), audit.records(), None)


def test_a_products_three_averages_by_hand(make_audit):
    lines = [(5, "Broke", -1), (5, "Junk", -1), (5, "Irony", -1), (5, "Good", 1), (4, "", 0)]
    audit = make_audit(lines, product="Lamp")
    record(audit, [0], "mismatch", "A", 2)
    record(audit, [2], "right", "A")
    found = findings(audit)
    averages = found.products.loc["Lamp", ["published", "with_confirmed", "with_suspects"]]
    assert averages.tolist() == pytest.approx([24 / 5, 21 / 5, 17 / 5])
    assert [figure.value for figure in found.figures] == ["3", "1", "Not yet"]


def test_one_slip_on_a_small_product_does_not_top_the_list(make_audit):
    lines = [(5, f"Review {n}", -1 if n < 7 else 1) for n in range(300)]
    audit = make_audit(lines, product=["Tiny"] + ["Hurt"] * 40 + ["Large"] * 259)
    products = findings(audit).products
    assert products.index.tolist() == ["Hurt", "Tiny", "Large"]
    assert products["beyond_chance"].tolist() == [True, False, False]


def test_a_cluster_is_named_by_what_sets_it_apart():
    texts = pd.Series(["the zipper broke, dress"] * 20 + ["the colour is lovely, dress"] * 20)
    names = telling_words(texts, pd.Series([0] * 20 + [1] * 20))
    assert names == {0: "broke, zipper", 1: "colour, lovely"}


def test_a_word_that_few_of_a_clusters_texts_have_is_no_name_for_it():
    texts = pd.Series(["houston"] * 8 + ["dress"] * 392)
    assert telling_words(texts, pd.Series([0] * 200 + [1] * 200))[0] == ""


def test_no_name_covers_another_on_the_map():
    lines = [("theme", 0, 0, True), ("next", 0, 0, True), ("words", 0, 0, False)]
    labels = pd.DataFrame([*lines, ("far", 10, 10, False)], columns=["text", "x", "y", "is_main"])
    placed = {label["text"]: label["y"] for label in _annotations(labels, labels, dark=False)}
    assert placed == {"theme": 0, "next": pytest.approx(0.6), "far": 10}


def test_a_sampled_map_keeps_every_suspect():
    suspect = (pd.RangeIndex(1000) % 50 == 0).astype(bool)
    rows = mapped_rows(suspect, seed=0, most=100)
    assert (len(rows), suspect[rows].sum()) == (100, 20)

import pytest

import starlint
from starlint.core.jobs import overview
from starlint.core.verdicts.log import record, undo


def findings(audit):
    return starlint.open_audit(audit.path).analysis()


def test_a_products_three_averages_by_hand(make_audit):
    lines = [(5, "Broke", -1), (5, "Junk", -1), (5, "Irony", -1), (5, "Good", 1), (4, "", 0)]
    audit = make_audit(lines, product="Lamp")
    record(audit, [0], "mismatch", "A", 2)
    record(audit, [2], "right", "A")
    found = findings(audit)
    averages = found.products.loc["Lamp", ["published", "with_confirmed", "with_suspects"]]
    assert averages.tolist() == pytest.approx([24 / 5, 21 / 5, 17 / 5])


def test_one_slip_on_a_small_product_does_not_top_the_list(make_audit):
    lines = [(5, f"Review {n}", -1 if n < 7 else 1) for n in range(300)]
    audit = make_audit(lines, product=["Tiny"] + ["Hurt"] * 40 + ["Large"] * 259)
    products = findings(audit).products
    assert products.index.tolist() == ["Hurt", "Tiny", "Large"]
    assert products["beyond_chance"].tolist() == [True, False, False]


def test_a_complaint_is_told_by_its_text_until_a_person_says_otherwise(make_audit):
    lines = [
        (3, "Slow", -0.5),
        (3, "Nice", 0.8),
        (1, "Poor", -1),
        (1, "Superb", 1),
        (5, "Junk", -1),
    ]
    audit = make_audit(lines)
    assert findings(audit).reviews.query("complaint").index.sort_values().tolist() == [0, 2, 4]
    record(audit, [3, 4], "right", "A")
    assert findings(audit).reviews.query("complaint").index.sort_values().tolist() == [0, 2, 3]


def test_every_summary_of_the_findings_counts_verdicts_and_masks_examples(make_audit):
    lines = [(5, "Write to ana@example.com", 1), (1, "Poor, says bo@example.com", -1)]
    audit = starlint.open_audit(make_audit(lines).path)
    audit.judge(2, "right", kind="personal_data")
    listed = audit.checked_findings().examples("personal_data", 5)
    assert listed["text"].tolist() == ["Write to [e-mail address]"]
    assert "<td>Personal data</td><td>2</td><td>0</td><td>1</td>" in audit.report_html()
    assert "personal_data</th><td>2</td><td>0</td><td>1</td>" in "".join(
        audit._repr_html_().split()
    )


def test_a_large_audit_s_overview_is_cached_until_anything_changes(
    make_audit, store_themes, monkeypatch
):
    lines = [(5, "Broke at once", -0.9), (1, "The lid leaks", -0.9), *[(5, "Lovely", 0.9)] * 30]
    store_themes(store := make_audit(lines), {"Lid": [0, 1]})
    audit, small = starlint.open_audit(store.path), starlint.open_audit(store.path).overview()
    monkeypatch.setattr(overview, "LARGE", len(lines))
    overview.prepare_overview(store)
    with monkeypatch.context() as patches:
        patches.setattr(overview, "load_analysis", None)
        assert audit.overview() == small

    audit.rename_theme("Lid", "Tops")
    assert "Tops" in audit.overview().answers[1].sentence
    record(store, [0], "mismatch", "Ana", 1)
    assert "1 confirmed" in audit.overview().mismatches
    undo(store, "Ana")
    assert audit.overview().mismatches == small.mismatches

import pytest

import starlint
from starlint.core.verdicts.log import record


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

import pytest

import starlint


def test_python_gets_the_tables_that_the_model_pages_draw(audit):
    opened = starlint.open_audit(audit.path)
    for name in ("map", "tuned_map", "predictions"):
        assert opened.table(name)["row"].tolist() == sorted(opened.queue["row"])
    assert not opened.table("map")["x"].equals(opened.table("tuned_map")["x"])
    predictions = opened.table("predictions")
    assert predictions["held_out"].sum() == opened.summary["held_out"]["reviews"]
    assert opened.queue["row"][0] in opened.table("evidence")["row"].tolist()
    assert opened.table("curves")["reviews_seen"].is_monotonic_increasing
    with pytest.raises(starlint.StarlintError, match="Choose map"):
        opened.table("weights")


def test_python_compares_the_audited_model_with_one_that_is_only_asked(audit, tiny_models):
    compared = starlint.open_audit(audit.path).zero_shot(tiny_models.judge)
    assert compared["reviews"] > 20 and compared["accuracy"] > 0.5

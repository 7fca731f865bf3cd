import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.analysis.map_views import as_values, main_themes
from starlint.core.jobs import background
from starlint.core.jobs import map as map_stage
from starlint.core.report.charts.map import COLOURINGS, review_map
from starlint.core.store import results
from starlint.core.store.status import Status
from tests.plain_maps import draw_plain_maps


@pytest.fixture
def quick(make_audit):
    """A quick audit whose last review has no words, and so no subject."""
    lines = [(1 + n % 5, f"Review number {n}", n % 5 / 2 - 1) for n in range(19)] + [(5, "👍", 1)]
    audit = make_audit(lines, price=range(20), seller=["<b>jo@example.org</b>", "Lamps"] * 10)
    vectors = np.random.default_rng(0).normal(size=(19, 8))
    audit.results.write(results.SUBJECTS, {"reviews": np.arange(19), "vectors": vectors})
    return audit


def test_a_quick_audit_has_a_map_of_every_review_in_any_columns_colours(quick, draw):
    assert [button.label for button in draw("map", quick).button] == ["Draw the maps"]
    draw_plain_maps(quick)
    opened = starlint.open_audit(quick.path)
    assert opened.table("map")["row"].tolist() == list(range(1, 21)) and not opened.lacks_maps
    with pytest.raises(starlint.StarlintError, match="needs a tuned model"):
        opened.table("tuned_map")
    drawn = opened.review_map("subjects")
    sellers = {trace.name for trace in review_map(drawn, opened.map_column("seller")).data}
    assert sellers == {"Others", "Lamps", "&lt;b&gt;[e-mail address]&lt;/b&gt;", "Suspect"}
    prices = review_map(drawn, opened.map_column("price")).data[1]
    assert prices.marker.colorbar.ticktext == ("0", "10", "19")
    quick.results.write(results.THEME_LIST, {"themes": []})
    assert opened.lacks_maps


def test_each_colouring_of_each_layer_shows_every_review_once(audit):
    opened = starlint.open_audit(audit.path)
    first, *_, last = layers = opened.map_layers()
    assert (layers[first], last) == ("Untuned", "tuned") and not opened.lacks_maps
    for view, colouring in zip([*layers] * 7, COLOURINGS, strict=False):
        *traces, rings = review_map(drawn := opened.review_map(view), colouring).data
        shown = np.concatenate([trace.customdata for trace in traces])
        assert sorted(shown) == sorted(audit.reviews().index)
        assert set(rings.customdata) == set(drawn.points.index[drawn.points["suspect"]])
    sides = opened.review_map(last).labels().set_index("text")["x"]
    assert sides["Complaints"] < sides["Praise"]


def test_a_reviews_main_theme_is_of_its_own_kind_and_the_one_it_is_most_typical_of():
    lines = [
        (2, "praise", "Looks", ""),
        (1, "complaint", "Lid", ""),
        (1, "complaint", "Lid", "Hinge"),
    ]
    lines += [
        (2, "complaint", "Lid", ""),
        (2, "complaint", "Noise", ""),
        (3, "complaint", "Noise", ""),
    ]
    table = pd.DataFrame(lines, columns=["review", "kind", "theme", "part"])
    main = main_themes(table, pd.Series({1: True, 2: True, 3: False})).sort_index()
    assert main.to_numpy().tolist() == [["Lid", "Hinge"], ["Noise", ""], ["Noise", ""]]


def test_only_many_numbers_are_a_range():
    many = pd.Series([*map(str, range(13)), ""])
    assert as_values(many).max() == 12
    assert as_values(many.head(5)).tolist() == list("01234")
    assert as_values(many.replace("", "n/a")).iloc[0] == "0"


@pytest.mark.parametrize(("every", "kept"), [(50, range(20, 21)), (2, range(50, 100))])
def test_a_sample_keeps_the_suspects_and_room_for_others(every, kept):
    suspect = pd.Series(np.arange(1000) % every == 0)
    reviews = map_stage._sampled(suspect, seed=0, most=100)
    assert len(reviews) == 100 and suspect[reviews].sum() in kept


def test_nothing_waits_for_umap_to_compile(quick, draw, monkeypatch, tmp_path):
    monkeypatch.delenv("STARLINT_MAPS")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    compiled, started = threading.Event(), threading.Event()
    monkeypatch.setattr(background, "compile_apart", compiled.wait)
    monkeypatch.setattr(background, "start", lambda audit, task: task == "map" and started.set())
    assert not map_stage.draw_maps.when(None, quick.settings)
    assert "being compiled" in draw("map", quick).info[0].value
    assert not quick.busy and not started.is_set()
    compiled.set()
    assert started.wait(30)
    map_stage._compiled_mark().touch()
    assert map_stage.draw_maps.when(None, quick.settings)


def test_an_audit_sets_the_compilation_going_unless_it_is_under_way(monkeypatch, tmp_path):
    monkeypatch.delenv("STARLINT_MAPS")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    begun = threading.Event()
    monkeypatch.setattr(map_stage, "compile_apart", begun.set)
    with map_stage._compiling():
        map_stage.begin_compiling.run(None, None)
    assert not begun.wait(0.05)
    map_stage.begin_compiling.run(None, None)
    assert begun.wait(30)


def test_a_cancelled_map_is_not_started_again_unasked(quick, monkeypatch):
    monkeypatch.delenv("STARLINT_MAPS")
    quick.tasks.write(Status("cancelled", "map"))
    assert not starlint.open_audit(quick.path).start_maps()


def test_an_earlier_releases_map_is_kept_and_says_so(tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "format-2"
    opened = starlint.open_audit(shutil.copytree(stored, tmp_path / "audit"))
    old = pd.read_parquet(next(stored.rglob("map-frozen-12.parquet")))
    assert opened.table("map")["x"].tolist() == old["x"].tolist()
    assert opened.review_map("subjects").method == "an earlier release"

import re

import pytest
from playwright.sync_api import expect

from starlint import open_audit
from starlint.core.store.results import MAP, SCORES
from starlint.core.verdicts.log import record


@pytest.mark.slow
def test_a_lasso_lists_what_it_encloses_and_keeps_the_zoom(tab, audit, settle):
    tab.goto(f"/map?audit={audit.path.name}")
    tab.get_by_text("Inside the model", exact=True).click()
    plot = tab.locator(".js-plotly-plot")
    expect(plot.get_by_text("Praise", exact=True)).to_be_visible()
    settle(tab)

    def ranges():
        return plot.evaluate("c => [c._fullLayout.xaxis.range, c._fullLayout.yaxis.range]")

    first = ranges()
    plot.locator("[data-title='Zoom out']").click()
    box, zoom = plot.locator(".nsewdrag").bounding_box(), ranges()
    assert zoom != first and box["height"] > 550
    corners = [(0.01, 0.05), (0.5, 0.05), (0.5, 0.95), (0.01, 0.95), (0.01, 0.07)]
    for number, (across, down) in enumerate(corners):
        tab.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=4)
        if not number:
            tab.mouse.down()
    tab.mouse.up()
    count = tab.get_by_text(re.compile(r"^\d+ reviews$"))
    listed, (low, high) = int(count.inner_text().split()[0]), zoom[0]
    across = (audit.results.read(MAP)["x"] - low) / (high - low)
    assert 0 < (across < 0.495).sum() <= listed <= (across < 0.505).sum()
    assert ranges() == zoom

    tab.get_by_role("combobox", name="Colour by").click()
    tab.get_by_role("option", name="Surprise (DSA)").click()
    expect(plot.get_by_text("surprising")).to_be_visible()
    expect(plot.get_by_text(f"{listed} selected")).to_be_visible()
    assert ranges() == zoom
    names = [name.bounding_box() for name in plot.locator(".annotation-text").all()]
    rings = audit.results.read(MAP)[audit.results.read(SCORES)["suspect"].sort_index()]
    area = plot.locator(".nsewdrag").bounding_box()
    x = area["x"] + area["width"] * (rings["x"] - low) / (high - low)
    y = area["y"] + area["height"] * (zoom[1][1] - rings["y"]) / (zoom[1][1] - zoom[1][0])
    assert len(names) == 3 and len(rings)
    for name in names:
        assert not (
            (x - name["x"]).between(0, name["width"]) & (y - name["y"]).between(0, name["height"])
        ).any()
    tab.get_by_role("button", name="Open in Triage").click()
    expect(tab.get_by_text(f"Selection of {listed}:")).to_be_visible()


@pytest.mark.slow
def test_the_tour_skips_what_an_audit_lacks_and_keeps_its_buttons_still(tab, make_audit, settle):
    audit = make_audit([(5, "Awful, it broke", -1), (1, "Junk", -1), (5, "Lovely", 1)])
    tab.goto(f"/summary?audit={audit.path.name}")
    tab.get_by_role("button", name="Take the tour").click()
    onward, places = tab.get_by_role("button", name="Next", exact=True), []
    for step, page in enumerate(["Summary", "Triage", "Report"], start=1):
        expect(tab.get_by_text(f"Step {step} of 3")).to_be_visible()
        expect(tab.get_by_role("heading", name=page, exact=True)).to_be_visible()
        settle(tab)
        places.append(onward.bounding_box())
        if step < 3:
            onward.click()
    assert places == [places[0]] * 3
    # A link in the page, like a click on a chart, leaves the tour's flag out of the address.
    tab.get_by_test_id("stSidebarNav").get_by_role("link", name="Triage").click()
    expect(tab.get_by_text("Step 2 of 3")).to_be_visible()
    settle(tab)
    tab.get_by_role("button", name="End the tour").click()
    expect(onward).to_have_count(0)


def test_the_tour_shows_a_confirmed_case_or_else_the_one_that_the_readers_agree_on(make_audit):
    audit = make_audit([(1, "Oh, brilliant", 1), (1, "Lovely", 0.9), (5, "Awful", -0.8)])
    scores = audit.results.read(SCORES).sort_index()
    audit.results.write(SCORES, scores.assign(suspect=True, lean_other=[-0.2, 0.5, -0.7]))
    best_example = open_audit(audit.path).best_example
    assert best_example().review == 2
    record(audit, [2], "right", "A")
    assert best_example().review == 1
    record(audit, [0], "mismatch", "A", 5.0)
    assert (best_example().review, best_example().label) == (0, "A confirmed mismatch")

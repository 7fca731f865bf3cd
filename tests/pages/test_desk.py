"""Name, filters and list stay as they were set, and a press shows what it did. In Chromium."""

import pytest
from playwright.sync_api import expect

from starlint.core.store.selections import save_selection
from starlint.core.store.status import Status
from starlint.core.verdicts.estimate import estimate_rate
from starlint.core.verdicts.log import current_verdicts, record, standing_verdicts, whole_log
from starlint.core.verdicts.sample import plan_sample, planned_sample
from starlint.core.verdicts.themes import theme_log
from tests.pages.desk import name_field, open_cards, saved, work_blind

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(make_audit):
    """Thirty complaints under five stars, of which ten are about pans, and one fair review."""
    lines = [(5, f"Broke on day {day}", -1 + day / 1000) for day in range(30)]
    return make_audit([*lines, (5, "Good enough", 0.5)], product=["Pan"] * 10 + ["Lamp"] * 21)


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def test_a_name_survives_a_click_straight_into_the_sidebar(tab, shop, go):
    open_cards(tab, shop)
    name_field(tab).fill("Ana")
    go(tab, "Estimate")
    go(tab, "Triage")
    expect(name_field(tab)).to_have_value("Ana")
    tab.reload()
    expect(tab.get_by_text("Auditing as Ana.")).to_be_visible()


def test_two_blind_browsers_without_a_name_are_two_auditors(tab, colleague, shop):
    for each, key in ((tab, "k"), (colleague, "u")):
        each.goto(f"/triage?audit={shop.path.name}")
        expect(each.locator(".card .review")).to_be_visible()
        work_blind(each)
        expect(each.locator(".card")).to_have_attribute("data-review", "0")
        each.keyboard.press(key)
        saved(each)
    standing = standing_verdicts(shop)
    assert standing["verdict"].tolist() == ["right", "unclear"]
    tab.reload()
    expect(tab.get_by_text(f"Auditing as {standing['who'][0]}.")).to_be_visible()


def test_a_links_filters_hold_until_they_are_cleared_and_then_stay_cleared(tab, shop, settle):
    open_cards(tab, shop, query="product=Pan&min_words=2", name="Ana")
    settle(tab)
    tab.get_by_role("button", name="Filters").first.click()
    expect(tab.get_by_test_id("stMultiSelect").first).to_contain_text("Pan")
    expect(tab.get_by_label("Words, at least")).to_have_value("2")
    tab.keyboard.press("Escape")
    tab.get_by_role("radio", name="Table").click()
    expect(tab.locator(".verdicts tbody tr")).to_have_count(10)

    button(tab, "Clear 2 filters").click()
    expect(tab.locator(".verdicts tbody tr")).to_have_count(31)
    tab.get_by_role("radio", name="Cards").click()
    expect(tab.locator(".card")).to_be_visible()
    expect(tab.get_by_text("31 listed")).to_be_visible()
    assert "Pan" not in tab.url


def test_a_link_to_the_whole_queue_opens_the_whole_queue(tab, shop, settle):
    open_cards(tab, shop, query="product=Pan")
    settle(tab)
    open_cards(tab, shop)
    expect(tab.get_by_text("31 listed")).to_be_visible()


def test_back_leaves_a_page_in_one_press(tab, shop, settle, go):
    tab.goto(f"/summary?audit={shop.path.name}")
    button(tab, "Check the suspects").click()
    for choice in ("Table", "Complaints under high ratings"):
        tab.get_by_role("radio", name=choice).click()
        settle(tab)
    go(tab, "Estimate")
    tab.go_back()
    expect(tab.get_by_role("radio", name="Table")).to_be_checked()
    tab.go_back()
    expect(tab.get_by_role("heading", name="Summary", exact=True)).to_be_visible()


def test_a_list_from_summary_ends(tab, shop, settle):
    open_cards(tab, shop, query=f"verdict=any&selection={save_selection(shop, [3, 4], 'Two')}")
    settle(tab)
    for _ in range(2):
        tab.keyboard.press("k")
        saved(tab)
    expect(tab.get_by_text("You have been through every review")).to_be_visible()


def test_the_table_undoes_and_stores_only_what_it_shows(tab, shop):
    record(shop, [5, 6], "right", "ana")
    open_cards(tab, shop, query="show=Table", name="Ana")
    tab.keyboard.press("z")
    expect(tab.get_by_text("Nothing to undo in this table")).to_be_visible()
    expect(tab.locator("tr[data-review='30'] td").nth(2)).to_have_text("4")
    tab.get_by_label("Row 31", exact=True).check()
    tab.keyboard.press("m")
    expect(tab.get_by_text("Row 31: Rated 5, should be 4 is not a mismatch")).to_be_visible()
    assert current_verdicts(shop).index.tolist() == [5, 6]

    tab.get_by_role("radio", name="Cards").click()
    expect(tab.locator(".card")).to_be_visible()
    tab.keyboard.press("z")
    expect(tab.get_by_text("Verdict undone: rows 6, 7.")).to_be_visible()
    expect(tab.locator(".card")).to_have_attribute("data-review", "5")
    tab.keyboard.press("u")
    saved(tab)
    assert current_verdicts(shop).index.tolist() == [5]  # The two are no copies.


def test_the_estimate_so_far_follows_the_keys_and_n_adds_no_cards(tab, shop, settle):
    plan_sample(shop, 28)
    record(shop, planned_sample(shop).index[:25], "right", "Bo", source="sample")
    open_cards(tab, shop, "estimate")
    tab.get_by_text("The estimate so far").click()
    before = estimate_rate(shop).sentence
    expect(tab.locator(".so-far")).to_contain_text(before)
    tab.keyboard.press("m")
    saved(tab)
    assert estimate_rate(shop).sentence != before
    expect(tab.locator(".so-far")).to_contain_text(estimate_rate(shop).sentence)

    tab.keyboard.type("kk")
    expect(tab.get_by_role("button", name="Read 3 more")).to_be_visible()
    settle(tab)
    tab.keyboard.press("n")
    settle(tab)
    assert len(planned_sample(shop)) == len(whole_log(shop)) == 28


def test_a_double_click_in_themes_is_one_press(tab, shop, settle, store_themes):
    store_themes(shop, {"Lid": [0], "Handle": [1], "Cable": [2]})
    tab.goto(f"/themes?audit={shop.path.name}")
    tab.get_by_role("button", name="Edit").click()
    tab.get_by_label("Name", exact=True).fill("Renamed")
    button(tab, "Save").dblclick(delay=60)
    expect(tab.get_by_role("combobox", name="Theme")).to_have_value("Renamed")
    settle(tab)
    tab.get_by_role("button", name="Edit").click()
    button(tab, "Delete").dblclick(delay=60)
    expect(tab.get_by_text("Deleted “Renamed”")).to_be_visible()
    settle(tab)
    expect(tab.get_by_test_id("stToast")).to_have_count(0)
    assert theme_log(shop)["change"].tolist() == ["rename", "delete"]


def test_a_press_on_a_busy_audit_is_answered_beside_it(tab, shop, settle):
    tab.goto(f"/themes?audit={shop.path.name}")
    pressed = button(tab, "Find the themes")
    expect(pressed).to_be_enabled()
    settle(tab)
    with shop.tasks.claim():
        shop.tasks.begin(Status("starting", "map", {}, "Starting"))
        pressed.scroll_into_view_if_needed()
        place = pressed.bounding_box()
        pressed.click()
        message = tab.get_by_test_id("stToast").filter(has_text="This audit is busy")
        expect(message).to_be_in_viewport(ratio=1)
        expect(button(tab, "Cancel")).to_be_in_viewport()
        expect(tab.get_by_role("heading", name="Themes", exact=True)).to_be_visible()
        expect(tab.get_by_test_id("stException")).to_have_count(0)
        box = message.bounding_box()
        assert abs(box["x"] - place["x"]) < 100 and abs(box["y"] - place["y"]) < 150


def test_the_tour_and_a_failure_show_however_far_down_the_page_is(tab, shop, settle):
    tab.set_viewport_size({"width": 1280, "height": 500})
    tab.goto(f"/summary?audit={shop.path.name}")
    expect(tab.get_by_role("heading", name="Other findings")).to_be_visible()
    shop.tasks.write(Status("failed", "map", {}, "No room."))
    button(tab, "Take the tour").click()
    # The failure is noticed by a rerun of its own, which replaces the headings.
    expect(tab.get_by_text("Step 1 of")).to_be_visible()
    expect(tab.get_by_text("An extra task failed.")).to_be_visible()
    settle(tab)
    tab.get_by_role("heading", name="Other findings").scroll_into_view_if_needed()
    expect(tab.get_by_role("heading", name="Summary", exact=True)).not_to_be_in_viewport()
    expect(tab.get_by_text("Step 1 of")).to_be_in_viewport(ratio=1)
    expect(tab.get_by_text("An extra task failed.")).to_be_in_viewport(ratio=1)


def test_the_first_page_answers_to_its_name(tab, settle):
    tab.goto("/upload")
    expect(tab.get_by_role("button", name="Try the sample")).to_be_visible()
    settle(tab)
    expect(tab.get_by_text("Page not found")).to_have_count(0)

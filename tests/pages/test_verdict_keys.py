"""A verdict lands on the review shown, under the right name, in the order typed. In Chromium."""

import json
import sqlite3
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

import starlint
from starlint.core.store.folder import VERDICTS_FILE
from starlint.core.verdicts.estimate import estimate_rate
from starlint.core.verdicts.log import current_verdicts, record, whole_log
from starlint.core.verdicts.sample import plan_sample
from tests.pages.desk import open_cards, saved, shown

pytestmark = pytest.mark.slow

LONG = "It broke, and then " + "the long story goes on, " * 40 + "to its very end"


@pytest.fixture
def shop(make_audit):
    """Sixty complaints under five stars in the order of their rows, then praise and copies."""
    lines = [(5, f"Broke on day {day}", -1 + day / 1000) for day in range(60)]
    lines += [(1, "Wonderful", 0.8)] * 3 + [(4, LONG, 0.1)]
    return make_audit(lines, product=["Lamp"] * 61 + ["Pan"] * 3, version=["1.0", "2.0"] * 32)


def logged(audit, *columns):
    log = whole_log(audit)
    return log.assign(undone=log["undone"].notna())[list(columns)].values.tolist()


def test_keys_are_stored_in_the_order_typed_whatever_the_server_does(tab, shop):
    open_cards(tab, shop, name="Ann")
    first = shown(tab)
    tab.keyboard.press("k")  # At once, before Streamlit has heard of the name.
    second = shown(tab)
    tab.keyboard.type("bmz")
    assert shown(tab) == second
    saved(tab)
    assert logged(shop, "review", "verdict", "cause", "who", "undone") == [
        [first, "right", "", "Ann", False],
        [second, "mismatch", "backwards", "Ann", True],
    ]

    # A note has a key, and its letters are no verdicts. The undo brought the cause back.
    tab.keyboard.type("nmust ask")
    tab.keyboard.press("Escape")
    tab.keyboard.press("2")
    saved(tab)
    assert logged(shop, "corrected_rating", "cause", "note")[2:] == [[2, "backwards", "must ask"]]

    # Keys go on while the database is locked, and a reload sends them a second time.
    blocker = sqlite3.connect(shop.path / VERDICTS_FILE, isolation_level=None)
    blocker.execute("BEGIN IMMEDIATE")
    typed = []
    for key in "kuk":
        typed.append([shown(tab), {"k": "right", "u": "unclear"}[key]])
        tab.keyboard.press(key)
    expect(tab.get_by_text("Saving…")).to_be_visible()
    tab.reload()
    blocker.close()
    expect(tab.get_by_text("5 checked")).to_be_visible()
    assert logged(shop, "review", "verdict")[3:] == typed
    tab.keyboard.press("z")
    expect(tab.locator(".card")).to_have_attribute("data-review", str(typed[-1][0]))

    # A double click gives one verdict, and a lost connection none less.
    tab.route("**/presses*", lambda route: route.abort())
    tab.get_by_role("button", name="Unclear").dblclick()
    expect(tab.get_by_text("Waiting to be saved: 1")).to_be_visible()
    tab.unroute("**/presses*")
    saved(tab)
    assert logged(shop, "review", "verdict")[6:] == [[typed[-1][0], "unclear"]]

    deadline = time.monotonic() + 60  # Once the keys rest, the file follows the verdicts.
    live = starlint.open_audit(shop.path).summary["expected"]
    while json.loads((shop.path / "summary.json").read_bytes())["expected"] != live:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_fast_keys_with_undos_never_run_out_of_cards(tab, shop):
    open_cards(tab, shop)
    held = []  # Each answer is held back until another undo has made it outdated.
    tab.route("**/presses*", lambda route: held.append(route))
    tab.keyboard.press("k")
    for _ in range(5):
        tab.keyboard.type("k" * 11 + "z")
        while not held:
            tab.wait_for_timeout(20)
        with tab.expect_request("**/presses*"):
            held.pop().continue_()
    while not held:
        tab.wait_for_timeout(20)
    tab.route("**/presses*", lambda route: route.continue_())
    held.pop().continue_()
    saved(tab)
    assert whole_log(shop)["action"].nunique() == 56 and len(current_verdicts(shop)) >= 51


def test_name_blind_mode_and_filters_stay_with_the_browser_and_not_the_link(
    tab, colleague, shop, make_audit, go, settle
):
    another = make_audit([(5, "Fine", 1)])
    open_cards(tab, shop, name="Ann")
    tab.get_by_text("Work blind").click()
    tab.get_by_role("radio", name="Praise under low ratings").click()
    expect(tab.locator(".card")).to_contain_text("Wonderful")
    settle(tab)
    link = tab.url

    def all_stayed():
        expect(tab.locator(".card")).to_contain_text("Wonderful")
        expect(tab.get_by_label("Your name", exact=True)).to_have_value("Ann")
        expect(tab.get_by_label("Work blind", exact=True)).to_be_checked()

    go(tab, "Summary")
    tab.reload()
    go(tab, "Triage")
    all_stayed()
    tab.get_by_role("link", name="Upload").click()
    tab.locator(f".st-key-delete-{another.path.name}").get_by_role("button").click()
    tab.get_by_role("button", name="Delete for good").click()
    expect(tab.locator(f".st-key-delete-{another.path.name}")).to_have_count(0)
    go(tab, "Triage")
    all_stayed()
    # As far back as the first address, which named no filter.
    tab.evaluate("navigation.traverseTo(navigation.entries()[0].key).finished")
    settle(tab)
    all_stayed()

    expect(tab.get_by_text("Also for its 2 copies")).to_be_visible()
    tab.keyboard.press("m")
    expect(tab.get_by_text("Every review in this list has a verdict")).to_be_visible()
    assert logged(shop, "review", "who") == [[60, "Ann"], [61, "Ann"], [62, "Ann"]]

    colleague.goto(link)
    expect(colleague.get_by_text("Every review in this list has a verdict")).to_be_visible()
    expect(colleague.get_by_label("Your name", exact=True)).to_have_value("")
    colleague.keyboard.press("z")
    expect(colleague.get_by_text("Nothing to undo")).to_be_visible()
    assert "Ann" not in link and len(current_verdicts(shop)) == 3


def test_the_table_gives_a_verdict_to_just_the_ticked_rows(tab, shop, settle):
    tab.set_viewport_size({"width": 1280, "height": 800})
    open_cards(tab, shop, query="show=Table")
    mismatch = tab.get_by_role("button", name="Mismatch", exact=True)
    expect(mismatch).to_be_in_viewport(ratio=1)
    long = tab.locator("tr[data-review='63'] .review")
    assert long.inner_text() == LONG and long.evaluate("e => e.scrollHeight <= e.clientHeight")

    tab.get_by_label("Row 1", exact=True).check()
    tab.get_by_label("Row 2", exact=True).check()
    tab.get_by_label("A mismatch should be").select_option("1")
    tab.get_by_label("Cause", exact=True).select_option("delivery")
    tab.get_by_label("Note", exact=True).fill("First batch")
    # A colleague checks a ticked row and another, and the page is drawn again.
    record(shop, [1, 2], "right", "Bo")
    tab.get_by_label("Your name", exact=True).fill("Ann")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Row 3", exact=True)).to_have_count(0)
    expect(tab.get_by_text("2 ticked")).to_be_visible()
    mismatch.click()
    tab.get_by_label("Row 61", exact=True).check()
    tab.keyboard.press("m")
    saved(tab)
    assert logged(shop, "review", "corrected_rating", "cause", "note")[2:] == [
        [0, 1, "delivery", "First batch"],
        [1, 1, "delivery", "First batch"],
        [60, 5, "", ""],  # Alone, though it has two copies.
    ]

    tab.get_by_label("Row 62", exact=True).check()
    tab.get_by_label("A mismatch should be").select_option("1")
    mismatch.click()
    expect(tab.get_by_text("Rated 1, should be 1 is not a mismatch")).to_be_visible()
    expect(tab.get_by_label("Row 62", exact=True)).to_be_checked()


def test_a_list_filtered_by_the_users_column_takes_new_causes_and_downloads(tab, shop):
    open_cards(tab, shop, query="columns=version&is.version=2.0&product=Pan&verdict=any")
    expect(tab.get_by_text("2 listed")).to_be_visible()
    tab.get_by_role("button", name="Edit the causes").click()
    tab.get_by_label("One on each line").fill("About the delivery\nLogin fails")
    tab.get_by_role("button", name="Save the causes").click()
    expect(tab.get_by_role("button", name="Login fails")).to_be_visible()
    tab.keyboard.press("Escape")
    tab.locator(".card").click()
    assert shown(tab) == 61
    tab.keyboard.type("lm")
    saved(tab)
    assert logged(shop, "review", "cause") == [[61, "Login fails"]]  # Its copies are not listed.
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download this list").click()
    table = pd.read_csv(download.value.path(), dtype=str, keep_default_na=False)
    assert table[["version", "starlint_row", "starlint_cause"]].values.tolist() == [
        ["2.0", "62", "Login fails"],
        ["2.0", "64", ""],
    ]


def test_two_people_share_the_sample_and_summary_gives_the_same_interval(tab, colleague, shop, go):
    plan_sample(shop, 25)
    open_cards(tab, shop, "estimate", name="Ann")
    expect(tab.get_by_text("The text suggests")).to_have_count(0)
    open_cards(colleague, shop, "estimate", name="Bo")
    for _ in range(6):
        assert shown(tab) != shown(colleague)
        for each in (tab, colleague):
            each.keyboard.press("k")
            saved(each)
    given = shop.records()["rating"][shown(tab)]
    # With no answer meanwhile, Ann's cards end with the one that Bo has read since she got them.
    held = []
    tab.route("**/presses*", lambda route: held.append(route), times=1)
    tab.keyboard.press({5: "4", 4: "5", 1: "2"}[given])  # One step off is no mismatch.
    tab.keyboard.type("u" + "k" * 12)
    while not held:
        tab.wait_for_timeout(20)
    held[0].continue_()
    expect(tab.get_by_text("Estimated mismatches")).to_be_visible()
    estimate = estimate_rate(shop)
    assert (len(whole_log(shop)), estimate.read, estimate.mismatches) == (25, 25, 0)
    interval = f"{estimate.low:.1%} to {estimate.high:.1%}"
    expect(tab.get_by_text(f"95% interval {interval}")).to_be_visible()
    go(tab, "Summary")
    expect(tab.get_by_text(f"95% interval {interval}")).to_be_visible()


def test_another_kind_of_finding_takes_the_same_keys(tab, make_audit):
    text = "The same eight words or more, sent in again and "
    audit = make_audit([(5, f"{text}again", 1), (5, f"{text}again today", 1), (1, "Poor", -1)])
    open_cards(tab, audit, query="kind=near_duplicate")
    expect(tab.locator(".card")).to_contain_text("1 more in this group")
    first = shown(tab)
    tab.keyboard.type("mk")
    saved(tab)
    verdicts = current_verdicts(audit, "near_duplicate")["verdict"]
    assert verdicts.to_dict() == {first: "confirmed", 1 - first: "right"}
    assert current_verdicts(audit).empty


def test_a_press_without_its_pages_token_is_refused(tab, shop):
    with tab.expect_request("**/presses*") as sent:
        open_cards(tab, shop)
    press = {"receipt": "1", "who": "A", "source": "triage", "kind": "mismatch", "reviews": [0]}
    press |= {"verdict": "right", "rating": None, "cause": "", "note": ""}
    body = {"presses": [press], "wants": None}
    assert tab.request.post("/presses?token=guess", data=body).status == 403
    assert tab.request.post(sent.value.url, data="{").status == 400
    assert whole_log(shop).empty
    assert tab.request.post(sent.value.url, data=body).ok and len(whole_log(shop)) == 1

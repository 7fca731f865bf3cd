"""Steps that the tests of Triage and Estimate share."""

from playwright.sync_api import expect


def open_cards(tab, audit, page="triage", query="", name=None):
    tab.goto(f"/{page}?audit={audit.path.name}&{query}")
    expect(tab.locator(".verdicts [data-review]:not([data-review=''])").first).to_be_visible()
    if name:
        name_field(tab).fill(name)
        tab.keyboard.press("Escape")


def name_field(tab):
    return tab.get_by_label("Your name", exact=True)


def work_blind(tab):
    with tab.expect_response("**/presses*"):
        tab.get_by_text("Work blind").click()
    tab.wait_for_selector('[data-test-script-state="notRunning"]')
    tab.keyboard.press("Escape")


def shown(tab):
    return int(tab.locator(".card").get_attribute("data-review"))


def saved(tab):
    expect(tab.locator(".verdicts")).to_have_attribute("data-waiting", "0")

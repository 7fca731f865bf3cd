import pytest
from playwright.sync_api import expect

# While an expander opens, a button in it can move away between a click's press and its release.
STILL = "[...document.querySelectorAll('details')].every(each => !each.getAnimations().length)"


@pytest.fixture
def settle():
    """Waits until the page has been drawn to its end, and without a fault."""

    def wait(tab):
        tab.wait_for_timeout(150)
        tab.wait_for_selector('[data-test-script-state="notRunning"]')
        tab.wait_for_function(STILL)
        expect(tab.get_by_test_id("stException")).to_have_count(0)

    return wait


@pytest.fixture
def go(settle):
    def open_page(tab, name):
        tab.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        expect(tab.get_by_role("heading", name=name, exact=True)).to_be_visible()
        settle(tab)

    return open_page

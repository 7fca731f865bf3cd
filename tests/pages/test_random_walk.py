"""Two browsers do whatever comes next, and after each step all must agree with a plain model."""

import random
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from starlint.core.verdicts.log import standing_verdicts
from tests.pages.desk import name_field, saved, shown

SEED, STEPS = 0, 60
PRODUCTS = ["Pan", "Lamp"] * 20
RATINGS = [5] * 28 + [1] * 12
DIRECTIONS = {
    None: "Both directions",
    "complaints": "Complaints under high ratings",
    "praise": "Praise under low ratings",
}


@dataclass(frozen=True)
class Place:
    """An entry of the browser's history."""

    page: str
    product: str | None = None
    direction: str | None = None


@dataclass
class Walker:
    tab: object
    audit: object
    names: list
    verdicts: dict
    """Everyone's last word, by name in lower case and review."""
    random: random.Random
    history: list = field(default_factory=list)
    last_list: Place = Place("Triage")
    name: str = ""
    guest: str = ""
    blind: bool = False

    @property
    def place(self):
        return self.history[-1]

    @property
    def who(self):
        return (self.name or self.guest).lower().replace(" ", "")

    def listed(self):
        checked = {review for who, review in self.verdicts if who == self.who or not self.blind}
        return {
            review
            for review, rating in enumerate(RATINGS)
            if self.place.product in (None, PRODUCTS[review])
            and self.place.direction in (None, "complaints" if rating == 5 else "praise")
            and review not in checked
        }

    def steps(self):
        steps = [self.use_sidebar, self.rename, self.reload]
        steps += [self.back] * 2 * (len(self.history) > 1)
        if self.place.page != "Triage":
            return [*steps, self.use_sidebar, self.follow_link]
        steps += [self.follow_link, self.turn, self.toggle_blind]
        steps += [self.give_verdict] * 3 * bool(self.listed())
        return steps + [self.clear] * 2 * bool(self.place.product)

    def follow_link(self):
        product = self.random.choice([None, "Pan", "Lamp"])
        self.tab.goto(
            f"/triage?audit={self.audit.path.name}{f'&product={product}' * bool(product)}"
        )
        self.history = [Place("Triage", product)]

    def use_sidebar(self):
        page = self.random.choice(["Estimate", "Summary"])
        place = Place(page) if self.place.page == "Triage" else self.last_list
        link = self.tab.get_by_test_id("stSidebarNav").get_by_role("link", name=place.page)
        link.click(click_count=self.random.choice([1, 2]))
        self.history.append(place)

    def rename(self):
        """Leaves the field by a click into the sidebar, or by Enter."""
        self.name = self.random.choice(self.names)
        name_field(self.tab).fill(self.name)
        if self.random.random() < 0.5:
            self.use_sidebar()
        else:
            self.tab.keyboard.press("Enter")

    def reload(self):
        self.tab.reload()

    def back(self):
        self.tab.go_back()
        self.history.pop()

    def turn(self):
        direction = self.random.choice([d for d in DIRECTIONS if d != self.place.direction])
        self.tab.get_by_role("radio", name=DIRECTIONS[direction]).click()
        self.history[-1] = replace(self.place, direction=direction)

    def clear(self):
        self.tab.get_by_role("button", name="Clear 1 filter").dblclick()
        self.history[-1] = replace(self.place, product=None)

    def toggle_blind(self):
        self.tab.get_by_text("Work blind").click()
        self.blind = not self.blind

    def give_verdict(self):
        verdict, label = self.random.choice([("right", "Rating is right"), ("unclear", "Unclear")])
        self.verdicts[self.who, shown(self.tab)] = verdict
        self.tab.get_by_role("button", name=label).click(click_count=self.random.choice([1, 2]))
        saved(self.tab)

    def check(self, settle):
        tab, place = self.tab, self.place
        expect(tab.get_by_role("heading", name=place.page, exact=True)).to_be_visible()
        settle(tab)
        expect(tab.get_by_test_id("stToast")).to_have_count(0)
        expect(name_field(tab)).to_have_value(self.name)
        self.guest = self.guest or name_field(tab).get_attribute("placeholder")
        expect(name_field(tab)).to_have_attribute("placeholder", self.guest)
        said = {"audit": self.audit.path.name, "product": place.product}
        said = {k: [v] for k, v in (said | {"direction": place.direction}).items() if v}
        tab.wait_for_url(lambda url: parse_qs(urlsplit(url).query) == said)
        if place.page == "Triage":
            self.last_list = place
            expect(tab.get_by_label("Work blind", exact=True)).to_be_checked(checked=self.blind)
            expect(tab.get_by_role("radio", name=DIRECTIONS[place.direction])).to_be_checked()
            clear = tab.get_by_role("button", name="Clear 1 filter")
            expect(clear).to_have_count(int(bool(place.product)))
            expect(tab.locator(".verdicts .progress b").first).to_have_text(str(len(self.listed())))
            expect(tab.get_by_text("Loading…")).to_be_hidden()
            if self.listed():
                assert place.product in (None, PRODUCTS[shown(tab)])
        stored = standing_verdicts(self.audit)
        names = stored["who"].str.lower().str.replace(" ", "")
        lines = zip(names, stored["review"], stored["verdict"], strict=True)
        assert sorted(lines) == sorted((*key, said) for key, said in self.verdicts.items())


@pytest.mark.slow
def test_name_filters_list_and_verdicts_agree_after_every_step(tab, colleague, make_audit, settle):
    lines = [(rating, f"Day {day}", -1 if rating == 5 else 1) for day, rating in enumerate(RATINGS)]
    audit, verdicts, lots = make_audit(lines, product=PRODUCTS), {}, random.Random(SEED)
    walkers = [
        Walker(tab, audit, ["Ana Li", "ana  li", ""], verdicts, lots),
        Walker(colleague, audit, ["Bo", "BO", ""], verdicts, lots),
    ]
    for walker in walkers:
        walker.follow_link()
        walker.check(settle)
    for _ in range(STEPS):
        walker = lots.choice(walkers)
        step = lots.choice(walker.steps())
        print(walkers.index(walker), walker.place, step.__name__)
        step()
        walker.check(settle)
    assert len({who for who, _ in verdicts}) > 1

"""The part of `Audit` that says what the reviews are about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from starlint.core.analysis.themes import (
    count_themes,
    describe_themes,
    quoted,
    theme_reviews,
    theme_timeline,
)
from starlint.core.errors import StarlintError
from starlint.core.jobs.themes import write_themes, write_themes_soon
from starlint.core.report.themes import edit_sentence
from starlint.core.store.database import person
from starlint.core.store.folder import AuditFolder
from starlint.core.store.masked import with_masks
from starlint.core.store.results import THEMES
from starlint.core.themes.checks import next_doubtful, next_random, strata_of
from starlint.core.themes.edits import ADD, DELETE, MERGE, RENAME, SPLIT, ShownTheme, Themes
from starlint.core.themes.theme import COMPLAINT, NEW, PRAISE
from starlint.core.verdicts import themes as stored
from starlint.core.verdicts.log import login_name
from starlint.core.verdicts.themes import LONGEST_NAME

from .base import AuditBase

__all__ = ["COMPLAINT", "LONGEST_NAME", "PRAISE", "ThemeDetail", "ThemesPart", "ThemesView"]


@dataclass(frozen=True)
class ThemeDetail:
    """One theme's reviews.

    Attributes:
        parts: How many reviews each part has, by its name.
        quotes: The name of each quoted review's rating, and its words.
        timeline: The theme's share of each period's reviews, if the file has dates.
        checks: How many reviews people have checked, and how many of those were drawn at random.
        is_new: Whether it was proposed for what the audit's list left over.
    """

    members: pd.DataFrame
    parts: pd.Series
    quotes: list[tuple[str, str]]
    timeline: pd.Series | None
    checks: tuple[int, int]
    is_new: bool


@dataclass(frozen=True)
class ThemeCard:
    """A review to check: its index, its rating's name, its text, and the passage that scored."""

    review: int
    rating: str
    text: str
    passage: str


@dataclass(frozen=True)
class ThemesView:
    """What the Themes page draws, for one kind of theme."""

    _store: AuditFolder
    _themes: Themes
    _reviews: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        """With the columns of `themes.csv` but the quotes."""
        return count_themes(self._themes, self._reviews)

    def with_quotes(self) -> pd.DataFrame:
        """With all the columns of `themes.csv`."""
        return describe_themes(self._themes, self._reviews)

    @property
    def by_impact(self) -> pd.DataFrame:
        """The `table`, with the theme that moves the average most first."""
        order = self.table["impact"].abs().sort_values(ascending=False, kind="stable").index
        return self.table.loc[order].reset_index(drop=True)

    @property
    def unthemed(self) -> dict[str, pd.Index]:
        """The complaints in no theme: those that name a fault, and those that don't."""
        shown = self._themes.shown
        return shown.unthemed() if self._themes.kind == COMPLAINT and len(shown.complaints) else {}

    def detail(self, name: str) -> ThemeDetail:
        """The reviews of the theme with this `name`."""
        theme, all_members = (
            _named(self._themes.shown.themes, name, self._themes.kind),
            self._themes.members,
        )
        members = all_members[all_members["theme"] == name]
        lines = quoted(members, self._reviews["text"]).itertuples()
        return ThemeDetail(
            members,
            theme.part_members["part"].value_counts().drop(name, errors="ignore"),
            [(self._store.scale.name(line.rating), line.quote) for line in lines],
            theme_timeline(members, self._reviews) if len(members) else None,
            (len(theme.checks), int(theme.checks["random"].sum())),
            theme.origin == NEW,
        )

    def card(self, name: str, random: bool) -> ThemeCard | None:
        """The next review to check for the theme `name`: the most doubtful, or a `random` one."""
        theme = _named(self._themes.shown.themes, name, self._themes.kind)
        if (review := _next_check(self._store, theme, self._reviews.index, random)) is None:
            return None
        line = with_masks(self._store, self._reviews.loc[[review], ["text", "rating"]]).iloc[0]
        # A passage would give away which stratum a random review is from.
        passage = "" if random else theme.lines.at[review, "passage"]
        return ThemeCard(review, self._store.scale.name(line["rating"]), line["text"], passage)


class ThemesPart(AuditBase):
    @property
    def themes(self) -> pd.DataFrame:
        """What the complaints are about, with the columns of `themes.csv`."""
        return self._themes_view(COMPLAINT).with_quotes()

    @property
    def praise(self) -> pd.DataFrame:
        """What the praise is about, with the columns of `praise.csv`."""
        return self._themes_view(PRAISE).with_quotes()

    @property
    def theme_reviews(self) -> pd.DataFrame:
        """Which review raises which theme and part, with the columns of `theme_reviews.csv`."""
        store = self._ranked
        return theme_reviews(stored.shown_themes(store), store.records(["file", "row"]))

    @property
    def theme_edits(self) -> pd.DataFrame:
        """The edits that stand, oldest first: each one's `number`, its `kind` and the `edit`."""
        applied = stored.shown_themes(self._store).applied
        lines = [(each.edit.number, each.kind, edit_sentence(each)) for each in applied]
        return pd.DataFrame(lines, columns=["number", "kind", "edit"])

    @property
    def theme_log(self) -> pd.DataFrame:
        """Every edit, check and undo that was made in this audit, with `who` made it and `when`."""
        log = stored.theme_log(store := self._store).astype({"review": "Int64"})
        return log.join(store.records(["file", "row"]), on="review").drop(columns="review")

    def add_theme(
        self, description: str, *, examples: Sequence[str] = (), kind: str = COMPLAINT
    ) -> None:
        """Adds a theme of your own, and counts it in all the reviews.

        Args:
            description: The theme in a reviewer's words, such as "the parcel never arrived".
            examples: The texts of some reviews that raise it.
            kind: "complaint" or "praise".
        """
        texts = [examples] if isinstance(examples, str) else list(examples)
        self._run("themes", describe=description, examples=texts, kind=kind)

    def rename_theme(
        self, name: str, new_name: str | None, *, kind: str = COMPLAINT, who: str | None = None
    ) -> None:
        """Renames, merges, deletes or restores a theme.

        Args:
            name: The theme, as it is shown now; "" for the deleted ones.
            new_name: Another theme's name merges the two, "" deletes the theme, and None undoes
                all its changes.
            kind: "complaint" or "praise".
            who: Your name, for the log. By default, your login.
        """
        shown = stored.shown_themes(self._store)
        if new_name is None:
            edits = [each.edit for each in shown.applied if each.kind == kind]
            if name:
                key = _named(shown.themes, name, kind).key
                edits = [e for e in edits if key in (e.theme, e.value) and e.change != ADD]
            undone = [edit for edit in edits if name or edit.change == DELETE]
            return self._log(who, *((stored.UNDO, "", str(edit.number)) for edit in undone))
        theme, new_name = _named(shown.themes, name, kind), stored.tidy_name(new_name)
        keys = {each.name: each.key for each in shown.of_kind(kind)}
        if new_name != name:
            change = MERGE if new_name in keys else RENAME if new_name else DELETE
            self._log(who, (change, theme.key, keys.get(new_name, new_name)))
        return None

    def split_theme(
        self, name: str, part: str, *, kind: str = COMPLAINT, who: str | None = None
    ) -> None:
        """Makes one `part` of the theme `name` a theme of its own. The rest is `rename_theme`'s."""
        theme = self._theme(name, kind)
        if part not in (parts := theme.parts["part"].unique().tolist()):
            raise StarlintError(f"The theme {name!r} has no part {part!r}. Its parts are {parts}.")
        self._log(who, (SPLIT, theme.key, part))

    def undo_theme_edit(self, number: int, *, who: str | None = None) -> None:
        """Undoes the one of the `theme_edits` that has this `number`, and leaves the others."""
        if number not in self.theme_edits["number"].tolist():
            raise StarlintError(f"No edit with the number {number} stands. See `theme_edits`.")
        self._log(who, (stored.UNDO, "", str(number)))

    def next_theme_check(
        self, name: str, *, random: bool = False, kind: str = COMPLAINT
    ) -> pd.Series | None:
        """The next review to check, with its `file`, `row`, `rating` and `text`, if any is left.

        Args:
            name: The theme.
            random: Draws it for the random check, which corrects the count. Otherwise it is the
                most doubtful review, from which the theme learns the most.
            kind: "complaint" or "praise".
        """
        reviews = self._load(_reviews)
        review = _next_check(self._ranked, self._theme(name, kind), reviews.index, random)
        return None if review is None else reviews.loc[review, ["file", "row", "rating", "text"]]

    def check_theme(
        self,
        name: str,
        review: pd.Series | int,
        belongs: bool,
        *,
        random: bool = False,
        kind: str = COMPLAINT,
        who: str | None = None,
        wait: bool = True,
    ) -> None:
        """Records whether a review raises a theme.

        Args:
            name: The theme.
            review: What `next_theme_check` gave.
            belongs: Whether it does.
            random: Whether it was drawn with `random`. No other review counts as random.
            kind: "complaint" or "praise".
            who: Your name, for the log. By default, your login.
            wait: False returns once the check is stored, and rewrites the CSV files a little later.
        """
        theme, reviews = self._theme(name, kind), self._load(_reviews).index
        index = review.name if isinstance(review, pd.Series) else review
        if index not in reviews:
            raise StarlintError("The audit has no such review. Take one from `next_theme_check`.")
        drawn = random and index == _next_check(self._store, theme, reviews, random)
        drawn |= index in theme.checks["review"][theme.checks["random"]].tolist()
        change = stored.RANDOM_CHECK if drawn else stored.CHECK
        verdict = stored.YES if belongs else stored.NO
        self._log(who, (change, theme.scope, verdict), review=int(index), wait=wait)

    def undo_theme_check(
        self, name: str, *, kind: str = COMPLAINT, who: str | None = None, wait: bool = True
    ) -> bool:
        """Undoes the last check of the theme `name` by `who`, and says whether there was one."""
        log, scope = stored.theme_log(self._store), self._theme(name, kind).scope
        own = log["who"].map(person) == person(who or login_name())
        last = log.index[own & log["review"].notna() & ~log["undone"] & (log["theme"] == scope)][
            -1:
        ]
        self._log(who, *((stored.UNDO, "", str(number)) for number in last), wait=wait)
        return bool(len(last))

    def themes_view(self, kind: str = COMPLAINT) -> ThemesView | None:
        """The themes of one `kind`, or None until they have been found."""
        return self._themes_view(kind) if self._store.results.has(THEMES) else None

    def _themes_view(self, kind: str) -> ThemesView:
        store, reviews = self._ranked, self._load(_reviews)
        return ThemesView(store, stored.load_themes(store, reviews, kind), reviews)

    def _theme(self, name: str, kind: str) -> ShownTheme:
        return _named(stored.shown_themes(self._store).themes, name, kind)

    def _log(
        self,
        who: str | None,
        *changes: tuple[str, str, str],
        review: int | None = None,
        wait: bool = True,
    ) -> None:
        if changes:
            stored.log_changes(store := self._store, who or login_name(), *changes, review=review)
            (write_themes if wait else write_themes_soon)(store)


def _named(themes: list[ShownTheme], name: str, kind: str) -> ShownTheme:
    for theme in themes:
        if (theme.kind, theme.name) == (kind, name):
            return theme
    raise StarlintError(f"This audit has no theme named {name!r}. Choose one of its {kind} themes.")


def _next_check(
    store: AuditFolder, theme: ShownTheme, reviews: pd.Index, random: bool
) -> int | None:
    if not random:
        return next_doubtful(theme.lines, theme.checks)
    strata = strata_of(theme.found["score"], reviews.sort_values())
    return next_random(strata, theme.checks, store.settings.seed)


def _reviews(store: AuditFolder) -> pd.DataFrame:
    if (queue := store.shown_queue()) is None:
        raise StarlintError("The audit has not finished its queue. Run it again to resume.")
    return queue

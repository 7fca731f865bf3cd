"""Scores a quick audit's themes against labelled ones.

python -m benchmarks.themes SHARED OUT [--bertopic]

The audits go into OUT, and are kept for the next run. --bertopic needs `pip install bertopic`.
"""

import argparse
import itertools
import json
import runpy
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from starlint.core.jobs import runner
from starlint.core.jobs.stage import Job
from starlint.core.jobs.themes import leaning_reviews, sentence_reader
from starlint.core.settings import EFFORTS
from starlint.core.store.folder import AuditFolder
from starlint.core.themes import checks, counting, keywords, search
from starlint.core.themes.clauses import passages_of
from starlint.core.themes.edits import NO_CHECKS, ShownThemes, apply_edits
from starlint.core.themes.linear import unit
from starlint.core.themes.theme import COMPLAINT, GIVEN, PRAISE, Embed, Theme

from .command import timed_audit

SETS = ["apps_english", "restaurants", "hotels", "phones_vietnamese"]
Grid = dict[tuple[ModuleType, str], list[float]]
GRID: Grid = {
    (search, "SAME_THEME"): [0.3, 0.35, 0.4],
    (search, "SAME_PART"): [0.5, 0.6],
    (keywords, "CONTEXT_WEIGHT"): [0, 0.4],
    (counting, "POOLING"): [3, 20],
}
"""The settings among which each set's are chosen, by the other sets."""
GIVEN_GRID: Grid = {(counting, "WORDING"): [1.5, 2.2], (counting, "FITS_IN_A_LIST"): [0.22, 0.28]}
"""The same, for themes that are given by their descriptions."""
CHECKS = 150
_PRINTED = ("f1", "covered", "sizes", "whole")


@dataclass
class LabelledSet:
    """A set as the themes' stage gets it, with each kind's `labels` and the shared `score`.

    Attributes:
        given: The labelled complaints as described themes, by their labels.
    """

    reviews: pd.DataFrame
    embed: Embed
    labels: dict[str, dict[str, set[int]]]
    score: Callable[..., dict[str, Any]]
    given: dict[str, Theme]

    def search(self, given: bool = False) -> search.Search:
        budget = EFFORTS["quick"].theme_tokens
        return search.search_themes(
            self.reviews, self.embed, budget, [*self.given.values()] * given
        )

    def scored(self, shown: ShownThemes, kind: str = COMPLAINT) -> dict[str, Any]:
        """The measure may pair a label with a part. `whole` is what it gives the themes alone."""
        lines = shown.lines().query("kind == @kind")
        parts = lines[lines["part"] != ""].assign(theme=lambda t: t["theme"] + " / " + t["part"])
        scores, whole = (
            self.score(each.groupby("theme")["review"].agg(set).to_dict(), self.labels[kind])
            for each in (pd.concat([lines, parts]), lines)
        )
        return scores | {"whole": {key: whole[key] for key in ("f1", "sizes")}}


def shown(found: search.Search, made: pd.DataFrame = NO_CHECKS) -> ShownThemes:
    return apply_edits(found.themes, found.lines, [], made)


def read_labels(shared: Path, name: str) -> tuple[pd.DataFrame, dict, Callable]:
    """A set's texts and ratings, its labelled reviews by kind and theme, and the measure."""
    measure = runpy.run_path(str(shared / "score_themes.py"))
    texts = labels = shared / "themes" / f"{name}.csv.gz"
    if name == "apps_english":
        texts, labels = shared / "data" / f"{name}.csv.gz", shared / "themes" / f"{name}_labels.csv"
    lines = measure["read"](labels)
    by_kind = {
        kind: {
            theme: {row - 1 for row in rows}
            for theme, rows in measure["labelled_themes"](lines, column).items()
        }
        for kind, column in ((COMPLAINT, "complaints"), (PRAISE, "praise"))
        if column in lines[0]
    }
    return pd.read_csv(texts, keep_default_na=False)[["text", "rating"]], by_kind, measure["score"]


def audited(table: pd.DataFrame, home: Path) -> AuditFolder:
    """The quick audit in `home`. A new one has an empty cache, and its themes are timed."""
    if (folder := home / "audits" / home.name).exists():
        return AuditFolder(folder)
    home.mkdir(parents=True)
    table.to_csv(export := home / "reviews.csv", index=False)
    timing = timed_audit(export, home, home.name, "quick")
    share = (timing.audit.summary() or {})["seconds"]["themes"] / timing.finished
    print(f"{home.name}: the themes take {share:.0%} of the audit; {timing}")
    return timing.audit


def described(shared: Path, name: str) -> dict[str, Theme]:
    """A theme for each of a set's labels. The descriptions are model-written."""
    if name == "apps_english":
        texts = json.loads((shared / "themes" / f"{name}_definitions.json").read_text())
        lines = [(label, label.replace("_", " "), text) for label, text in texts.items()]
    else:
        table = pd.read_csv(Path(__file__).with_name("theme_descriptions.tsv"), sep="\t")
        lines = table[table.pop("set") == name].to_numpy().tolist()
    return {
        label: Theme.new(COMPLAINT, title, GIVEN, description=text)
        for label, title, text in lines
        if label not in ("other", "vague")
    }


def left_out_scores(sets: dict[str, LabelledSet], given: bool) -> dict[str, dict[str, Any]]:
    """Each set's scores with the settings that are best on the others, with parts and without."""
    lines, grid = [], GIVEN_GRID if given else GRID
    for values in itertools.product(*grid.values()):
        with ExitStack() as patches:
            for setting, value in zip(grid, values, strict=True):
                patches.enter_context(patch.object(*setting, value))
            lines.append({name: s.scored(shown(s.search(given))) for name, s in sets.items()})
    merits = pd.DataFrame(lines).map(lambda scores: scores["f1"] + scores["whole"]["f1"])
    return {name: lines[merits.drop(columns=name).mean(axis=1).argmax()][name] for name in sets}


def simulate_checks(
    labelled: LabelledSet,
    found: search.Search,
    truths: dict[str, set[int]],
    random: bool,
    seed: int,
) -> tuple[float, list[bool], float]:
    """F1 after `CHECKS`, whether each interval holds the truth, and their median high over low.

    The themes are those in `truths`, by name, and they are checked in turn.
    """
    reviews = labelled.reviews.index.sort_values()
    made: list[tuple] = []
    themes = {theme.name: theme for theme in found.themes}
    lines = {name: found.lines[found.lines["theme"] == themes[name].key] for name in truths}
    for name in itertools.islice(itertools.cycle(truths), CHECKS if seed >= 0 else 0):
        so_far = pd.DataFrame(made, columns=NO_CHECKS.columns)
        theme = apply_edits([themes[name]], lines[name], [], so_far).themes[0]
        if random:
            strata = checks.strata_of(theme.found["score"], reviews)
            review = checks.next_random(strata, theme.checks, seed)
        else:
            review = checks.next_doubtful(theme.lines, theme.checks)
        made.append((theme.scope, review, review in truths[name], random))
    after = shown(found, pd.DataFrame(made, columns=NO_CHECKS.columns))
    counts = {t.name: t.count(reviews) for t in after.of_kind(COMPLAINT) if t.name in truths}
    held = [count.low <= len(truths[name]) <= count.high for name, count in counts.items()]
    width = np.median([count.high / max(count.low, 1) for count in counts.values()])
    return labelled.scored(after)["f1"], held, float(width)


def print_checks(labelled: LabelledSet, found: search.Search, truths: dict[str, set[int]]) -> None:
    runs = [("no checks", False, [-1]), ("doubtful", False, [0]), ("random", True, [0, 1, 2])]
    for title, random, seeds in runs:
        results = [simulate_checks(labelled, found, truths, random, seed) for seed in seeds]
        f1, held, width = zip(*results, strict=True)
        print(f"  {title}: F1 {np.mean(f1):.3f}; intervals hold {np.sum(held)} of", end=" ")
        print(f"{np.size(held)}, and span a factor of {np.mean(width):.1f}")


def print_given(name: str, labelled: LabelledSet) -> None:
    found = labelled.search(given=True)
    truths = {t.name: labelled.labels[COMPLAINT][label] for label, t in labelled.given.items()}
    print(f"{name}, given its definitions:", labelled.scored(shown(found))["sizes"])
    print_checks(labelled, found, truths)


def print_found(name: str, labelled: LabelledSet) -> None:
    themes = shown(found := labelled.search())
    for kind in labelled.labels:
        scores = labelled.scored(themes, kind)
        print(name, kind, {key: scores[key] for key in _PRINTED})
        print(" ", "; ".join(theme.name for theme in themes.of_kind(kind)))
    pairs, names = labelled.scored(themes)["pairs"], [t.name for t in themes.of_kind(COMPLAINT)]
    truths = {ours: labelled.labels[COMPLAINT][n] for n, ours in pairs.items() if ours in names}
    print_checks(labelled, found, truths)


def bertopic_f1(labelled: LabelledSet) -> float:
    """BERTopic as it comes, on the complaints' mean clause vectors, with its outliers assigned."""
    from bertopic import BERTopic
    from umap import UMAP

    clauses = passages_of(labelled.reviews.loc[labelled.reviews["complaint"], "text"])
    sums = pd.DataFrame(labelled.embed(clauses.tolist())).groupby(clauses.index).sum()
    texts = labelled.reviews.loc[sums.index, "text"]
    vectors, documents = unit(sums.to_numpy()), texts.tolist()
    layout = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=0)
    model = BERTopic(umap_model=layout, language=None)
    topics = model.fit_transform(documents, vectors)[0]
    if -1 in topics:
        topics = model.reduce_outliers(documents, topics, strategy="embeddings", embeddings=vectors)
    found = texts.index.to_series().groupby(list(map(str, topics))).agg(set).to_dict()
    return labelled.score(found, labelled.labels[COMPLAINT])["f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--bertopic", action="store_true")
    arguments, sets = parser.parse_args(), {}
    with ExitStack() as runtimes:
        for name in SETS:
            table, labels, score = read_labels(arguments.shared, name)
            store = audited(table, arguments.out / name)
            job = Job(runtimes.enter_context(runner.runtime_for(store)), store)
            reviews = leaning_reviews(job)
            sets[name] = LabelledSet(
                reviews, sentence_reader(job), labels, score, described(arguments.shared, name)
            )
            print_found(name, sets[name])
            print_given(name, sets[name])
            if arguments.bertopic:
                print("  BERTopic:", bertopic_f1(sets[name]))
        for title, given in (("found", False), ("given", True)):
            print(f"Themes {title}, with settings chosen on the other sets:")
            for name, scores in left_out_scores(sets, given).items():
                print(" ", name, {key: scores[key] for key in _PRINTED})


if __name__ == "__main__":
    main()

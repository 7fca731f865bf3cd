"""Nguyen and Jarreau's table: robust density estimation against attacks on a tuned classifier.

python -m benchmarks.nguyen --data FOLDER [--size short|full] [--attacks NAME...]
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.pretrained import PretrainedModel, RoughClassifier
from starlint.core.models.protocols import Victim
from starlint.core.robustness.search import build_recipe, search
from starlint.core.settings import STAR_MODEL_STAND_IN

from .paper_model import SEED, PaperModel, Recipe, auc_cells, balanced, detector_table

PAPER_MODELS = ("google-bert/bert-base-uncased", "FacebookAI/roberta-base")
ATTACKS = ("textfooler", "pwws", "bae", "tf-adj", "deepwordbug")
_SHOWN = ("rde", "rde-plain", "dsa3", "softmax")
_SUCCESSES, _PER_ROUND, _QUERIES = 100, 50, 2000


@dataclass(frozen=True)
class Study:
    """Three tables of `text` and `side`, which share no review."""

    name: str
    victim: Victim
    reference: pd.DataFrame
    clean: pd.DataFrame
    targets: pd.DataFrame
    rough: Victim | None = None


def short(data: Path) -> Iterator[Study]:
    """A classifier that was tuned in full, as it comes, on CEBaB's rewrites of up to 15 words."""
    table = pd.read_csv(data / "cebab_edits.csv.gz").drop_duplicates("text")
    table = table[table["crowd_majority"].isin(["1", "2", "4", "5"])]
    table = table[table["text"].str.split().str.len() <= 15].sample(frac=1, random_state=SEED)
    table["side"] = table["crowd_majority"] > "3"
    lot = pd.factorize(table["original_id"])[0] % 10
    parts = balanced(table[lot < 4], 1000), balanced(table[lot == 4], 300), table[lot > 4]
    checkpoint = find_checkpoint(STAR_MODEL_STAND_IN)
    yield Study(checkpoint.name, PretrainedModel(checkpoint), *parts, RoughClassifier(checkpoint))


def full(data: Path) -> Iterator[Study]:
    """The paper's two models, with every layer tuned on IMDb."""

    def imdb(name: str) -> pd.DataFrame:
        table = pd.read_csv(data / name).drop_duplicates("text").sample(frac=1, random_state=SEED)
        return pd.DataFrame({"text": table["text"], "side": table["label"] == 1})

    training, test = imdb("imdb_train.csv.gz"), imdb("imdb_test.csv.gz")
    clean = balanced(test := test[~test["text"].isin(training["text"])], 2000)
    for name in PAPER_MODELS:
        model = PaperModel(find_checkpoint(name), Recipe(None, 512), training, clean[:0])
        yield Study(name, model, training, clean, test.drop(clean.index))


def rightly_read(victim: Victim, reviews: pd.DataFrame) -> pd.DataFrame:
    return reviews[victim.read(reviews["text"].tolist()).side == reviews["side"]]


def attacked(study: Study, attack: str) -> pd.DataFrame:
    """The outcomes of one of our attacks, which goes on until it has enough successes."""
    recipe, rough, rounds = build_recipe(attack, SEED), study.rough, []
    for start in range(0, len(study.targets), _PER_ROUND):
        targets = rightly_read(study.victim, study.targets[start : start + _PER_ROUND])
        targets = targets.rename(columns={"text": "model_text"})
        rounds.append(search(study.victim, targets, recipe, queries=_QUERIES, rough=rough))
        if sum(each["succeeded"].sum() for each in rounds) >= _SUCCESSES:
            break
    return pd.concat(rounds)


def describe(study: Study, outcomes: pd.DataFrame) -> None:
    clean = rightly_read(study.victim, study.clean)
    print(f"\n{study.name}: right on {len(clean):,} of {len(study.clean):,} clean reviews")
    print(outcomes.groupby("attack")["succeeded"].agg(attacked="size", fooled="sum"))
    table = detector_table(study.victim, study.reference, clean, outcomes[outcomes["succeeded"]])
    table = table[(table["protocol"] == "predicted") & table["detector"].isin(_SHOWN)]
    rest = table.apply(" / {0.f1:.2f} / {0.recall:.2f}".format, axis=1)
    cells = table.assign(cell=auc_cells(table) + rest)
    grid = cells.pivot(index="detector", columns="attack", values="cell")
    print(f"AUC (95% interval) / F1 / recall\n{grid.to_string()}", flush=True)


def main() -> None:
    sizes, parser = {"short": short, "full": full}, argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--size", choices=sizes, default="short", help="full needs a GPU")
    parser.add_argument("--attacks", nargs="+", choices=ATTACKS, default=ATTACKS)
    arguments = parser.parse_args()
    for study in sizes[arguments.size](arguments.data):
        describe(study, pd.concat(attacked(study, attack) for attack in arguments.attacks))


if __name__ == "__main__":
    main()

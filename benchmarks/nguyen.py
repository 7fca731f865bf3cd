"""Nguyen and Jarreau's table: robust density estimation against four word attacks on IMDb.

python -m benchmarks.nguyen --data FOLDER [--size reduced|full]
"""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from starlint.core.attacks.search import build_recipe, search
from starlint.core.models.checkpoint import find_checkpoint

from .paper_model import SEED, PaperModel, Recipe, auc_cells, balanced, detector_table

MODELS = ("google-bert/bert-base-uncased", "FacebookAI/roberta-base")
ATTACKS = ("textfooler", "pwws", "bae", "tf-adj")
_SHOWN = ("rde", "rde-plain", "softmax")


@dataclass(frozen=True)
class Size:
    recipe: Recipe
    training: int
    training_words: int
    clean: int
    test_words: int
    queries: int = 0
    """The budget of our own attacks. Without one, the logged attacks are checked again."""


SIZES = {
    "reduced": Size(Recipe(2, 256), training=1200, training_words=100, clean=200, test_words=200),
    "full": Size(Recipe(None, 512), 25_000, 9999, clean=2000, test_words=9999, queries=2000),
}


def imdb(path: Path, words: int) -> pd.DataFrame:
    table = pd.read_csv(path).drop_duplicates("text").sample(frac=1, random_state=SEED)
    short = table[table["text"].str.split().str.len() <= words]
    return pd.DataFrame({"text": short["text"], "side": short["label"] == 1})


def split(data: Path, size: Size) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Training reviews, clean test reviews, and the logged attacks on other test reviews."""
    training = balanced(imdb(data / "imdb_train.csv.gz", size.training_words), size.training)
    logs = pd.read_csv(data / "attacks_imdb.csv.gz").assign(side=lambda log: log["label"] == 1)
    test = imdb(data / "imdb_test.csv.gz", size.test_words)
    taken = pd.concat([logs["original_text"], training["text"]])
    clean = balanced(test[~test["text"].isin(taken)], size.clean)
    logs = logs[
        (logs["result_type"] == "Successful")
        & (logs["original_text"].str.split().str.len() <= size.test_words)
        & ~logs["original_text"].isin(training["text"])
    ]
    return training, clean, logs


def checked_again(model: PaperModel, logs: pd.DataFrame) -> pd.DataFrame:
    """The logged attacks that fool this model too. An original is read only after a flip."""
    wrong = logs[model.read(logs["perturbed_text"].tolist()).side != logs["side"]]
    fooled = model.rightly_read(wrong.assign(text=wrong["original_text"]))
    return fooled.assign(
        review=pd.factorize(fooled["text"])[0], attacked_text=fooled["perturbed_text"]
    )


def attacked(model: PaperModel, logs: pd.DataFrame, queries: int) -> pd.DataFrame:
    """Our own four attacks, on the reviews that the logs attacked."""
    reviews = logs.drop_duplicates("original_text").rename(columns={"original_text": "text"})
    targets = model.rightly_read(reviews).rename(columns={"text": "model_text"})
    outcomes = pd.concat(
        search(model, targets, build_recipe(name, SEED), queries=queries) for name in ATTACKS
    )
    return outcomes[outcomes["succeeded"]]


def redo(data: Path, size: Size, models: Iterable[str] = MODELS) -> None:
    training, clean, logs = split(data, size)
    print(f"{len(training):,} training reviews; logs: {logs['attack'].value_counts().to_dict()}")
    for name in models:
        model = PaperModel(find_checkpoint(name), size.recipe, training, clean[:0])
        model.read(training["text"].tolist())  # While the trunk's output for them is still held.
        right = model.rightly_read(clean)
        fooled = attacked(model, logs, size.queries) if size.queries else checked_again(model, logs)
        table = detector_table(model, training, right, fooled)
        table = table[(table["protocol"] == "predicted") & table["detector"].isin(_SHOWN)]
        rest = table.apply(" / {0.f1:.2f} / {0.recall:.2f}".format, axis=1)
        grid = table.assign(cell=auc_cells(table) + rest).pivot(
            index="detector", columns=["attack", "successes"], values="cell"
        )
        print(f"\n{name}: right on {len(right):,} of {len(clean):,} clean reviews")
        print(f"AUC (95% interval) / F1 / recall\n{grid.to_string()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--size", choices=SIZES, default="reduced", help="full needs a GPU")
    arguments = parser.parse_args()
    redo(arguments.data, SIZES[arguments.size])


if __name__ == "__main__":
    main()

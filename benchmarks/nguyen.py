"""Nguyen and Jarreau's table: robust density estimation against four word attacks on IMDb.

python -m benchmarks.nguyen --data FOLDER [--size reduced|full]
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .paper_model import SEED, PaperModel, Recipe, balanced

MODELS = {"BERT": "google-bert/bert-base-uncased", "RoBERTa": "FacebookAI/roberta-base"}


@dataclass(frozen=True)
class Size:
    recipe: Recipe
    training: int
    training_words: int
    clean: int
    test_words: int


SIZES = {
    "reduced": Size(Recipe(1, 128), training=600, training_words=50, clean=150, test_words=125),
    "full": Size(Recipe(None, 512), 25_000, training_words=9999, clean=2000, test_words=9999),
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
    return wrong[model.read(wrong["original_text"].tolist()).side == wrong["side"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--size", choices=SIZES, default="reduced", help="full needs a GPU")
    arguments = parser.parse_args()
    size = SIZES[arguments.size]
    training, clean, logs = split(arguments.data, size)
    for name in MODELS.values():
        model = PaperModel(name, size.recipe, training, clean[:0])
        model.read(training["text"].tolist())
        print((model.read(clean["text"].tolist()).side == clean["side"]).mean(), flush=True)
        print(
            checked_again(model, logs)["attack"].value_counts(),
            logs["attack"].value_counts(),
            flush=True,
        )


if __name__ == "__main__":
    main()

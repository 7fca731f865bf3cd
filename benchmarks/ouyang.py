"""Ouyang et al.'s three tables, with a fine-tuned GPT on Amazon reviews.

python -m benchmarks.ouyang --data FOLDER [--size reduced|full]
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.attacks.perturbations import CONTRACTIONS, perturb, typo_perturbations

from .paper_model import SEED, PaperModel, Recipe, balanced

# GPT-3 is fine-tuned with a fixed ending too, after which it writes the label.
_ENDING = "\nOverall it is"
_WATCHED = 100
_TRAINING_SHARE = 0.6
_CLEAN_SHARE = 0.2


@dataclass(frozen=True)
class Size:
    model: str
    recipe: Recipe
    words: int
    """Each review, title first, is cut after this many."""
    studied: int


SIZES = {
    "reduced": Size("distilbert/distilgpt2", Recipe(2, 128, _ENDING), words=16, studied=1400),
    "full": Size("openai-community/gpt2", Recipe(None, 512, _ENDING), words=9999, studied=9999),
}


def split(data: Path, size: Size) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """A balanced training set, a balanced test set, and the reviews for the attack study.

    Low ratings are scarce, so the study adds unseen high ones to the test set.
    """
    table = pd.read_csv(data / "amazon_musical.csv.gz", keep_default_na=False)
    table = table[table["overall"] != 3].sample(frac=1, random_state=SEED)
    words = (table["summary"].str.rstrip(". ") + ". " + table["reviewText"]).str.split()
    reviews = pd.DataFrame(
        {"text": words.str[: size.words].str.join(" "), "side": table["overall"] > 3}
    ).drop_duplicates("text")
    training = balanced(reviews, int(2 * _TRAINING_SHARE * (~reviews["side"]).sum()))
    unseen = reviews.drop(training.index)
    test = balanced(unseen, len(unseen))
    study = pd.concat([test, unseen.drop(test.index)])[: size.studied]
    return training, test, study.sample(frac=1, random_state=SEED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--size", choices=SIZES, default="reduced", help="full needs a GPU")
    arguments = parser.parse_args()
    size = SIZES[arguments.size]
    training, test, others = split(arguments.data, size)
    model = PaperModel(size.model, size.recipe, training, balanced(test, _WATCHED))
    print(model.curves)
    model.read(training["text"].tolist())
    print(len(test), (model.read(test["text"].tolist()).side == test["side"]).mean(), flush=True)
    right = others[model.read(others["text"].tolist()).side == others["side"]]
    targets = right[round(_CLEAN_SHARE * len(right)) :].rename(columns={"text": "model_text"})
    for perturbation in [*typo_perturbations(SEED), CONTRACTIONS]:
        print(perturb(model, targets, perturbation)["succeeded"].agg(["sum", "size"]), flush=True)


if __name__ == "__main__":
    main()

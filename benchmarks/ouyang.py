"""Ouyang et al.'s three tables, with a fine-tuned GPT on Amazon reviews.

python -m benchmarks.ouyang --data FOLDER [--size reduced|full]
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.judge import InstructionJudge
from starlint.core.robustness.outcomes import success_rates
from starlint.core.robustness.perturbations import build_perturbations, perturb
from starlint.core.settings import INSTRUCTION_MODEL

from .paper_model import SEED, PaperModel, Recipe, auc_cells, balanced, detector_table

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
    instruction_model: str = INSTRUCTION_MODEL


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


def share(right: pd.Series) -> str:
    low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    return f"{right.mean():.1%} ({low:.1%} to {high:.1%}) of {len(right):,}"


def redo(data: Path, size: Size) -> None:
    training, test, study = split(data, size)
    model = PaperModel(find_checkpoint(size.model), size.recipe, training, balanced(test, _WATCHED))
    model.read(training["text"].tolist())  # While the trunk's output for them is still held.
    texts, asked = test["text"].tolist(), InstructionJudge(find_checkpoint(size.instruction_model))
    print(f"Table I. {size.model}, tuned on {len(training):,} reviews")
    print(model.curves.round(3).to_string(index=False))
    print("fine-tuned:", share(model.read(texts).side == test["side"]))
    print(f"zero-shot, {size.instruction_model}:", share((asked.read(texts) > 0) == test["side"]))

    right = model.rightly_read(study)
    clean = right[: round(_CLEAN_SHARE * len(right))]
    targets = right[len(clean) :].rename(columns={"text": "model_text"})
    attacks = [*build_perturbations("typos", SEED), *build_perturbations("contractions")]
    outcomes = pd.concat([perturb(model, targets, attack) for attack in attacks])
    rates = success_rates(outcomes).drop(columns=["words_changed", "queries"])
    print(f"\nTable II. Attack success\n{rates.round(3).to_string(index=False)}")

    typos = outcomes[outcomes["succeeded"] & (outcomes["attack"] == "typos")]
    table = detector_table(model, training, clean, typos)
    table = table.assign(cell=auc_cells(table), typos=table["typos"].astype(str).fillna("all"))
    grid = table.pivot(index=["protocol", "detector"], columns="typos", values="cell")
    print(f"\nTable III. AUC against {len(clean):,} clean reviews\n{grid.to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--size", choices=SIZES, default="reduced", help="full needs a GPU")
    arguments = parser.parse_args()
    redo(arguments.data, SIZES[arguments.size])


if __name__ == "__main__":
    main()

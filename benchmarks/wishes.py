"""Fits the word model that tells wishes, and scores it on sets that it has not seen.

python -m benchmarks.wishes --data DATA --play PLAY [--write]

PLAY is the folder BDA/data/cleaned_data of gopalkrishna2004/Big-Data-Analysis-PlayStore.
wishes.tsv has the checksums of model-labelled passages: those that earlier models, or a word such
as "should", made likely wishes. The other passages stand for those that are none.
wish_examples.tsv is model-written. None of the themes' labelled sets is used.
"""

import argparse
import hashlib
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from starlint.core.reviews import read_export
from starlint.core.themes.clauses import passages_of
from starlint.core.themes.wishes import INTERCEPT, WEIGHTS
from starlint.core.themes.words import terms_of, words_of

_COLUMNS = {
    "app_reviews": "content",
    "clothing": "Review Text",
    "amazon_musical": "reviewText",
    "teachers": "text",
    "hotels": "text",
}
_PLAY = {
    "snapchat": "snapchat_cleaned_reviews_data.csv",
    "instagram": "Instagram_cleaned_reviews_data.csv.xlsx",
}
_UNLABELLED = 3000  # passages of each set
_UNLABELLED_WEIGHT = 0.6  # a few of them are wishes
_FIT = 0.4  # the inverse of the regularisation
_LEAST_SETS = 3  # must have a term, or it would be one set's subject
_LEAST_WEIGHT = 0.1  # for a term to be kept


def checksum(passage: str) -> str:
    return hashlib.sha256(" ".join(words_of(passage)).encode()).hexdigest()[:10]


def read_passages(data: Path, play: Path) -> pd.DataFrame:
    """Passages with their `set` and `text`, whether each is a `wish`, and if it is `labelled`."""
    here = Path(__file__)
    lines = pd.read_csv(here.with_suffix(".tsv"), sep="\t")
    labels = lines.set_index(lines["wish"] == "yes")["checksums"].str.split().explode()
    texts = {name: pd.read_csv(data / f"{name}.csv.gz")[at] for name, at in _COLUMNS.items()}
    texts |= {name: read_export([play / file]).records["text"] for name, file in _PLAY.items()}
    cut = {name: passages_of(each.dropna()) for name, each in texts.items()}
    table = pd.concat(cut, names=["set"]).reset_index("set")
    table = table.set_index(table["text"].map(checksum))
    table = table[~table.index.duplicated()]
    table = table.assign(wish=table.index.isin(labels[True]), labelled=table.index.isin(labels))
    others = table[~table["labelled"]].groupby("set").sample(_UNLABELLED, random_state=0)
    written = pd.read_csv(here.with_name("wish_examples.tsv"), sep="\t")
    written = written.assign(set="written", wish=written["wish"] == "yes", labelled=True)
    return pd.concat([table[table["labelled"]], others, written], ignore_index=True)


def fitted(passages: pd.DataFrame) -> pd.Series:
    """The weight of each term that has one, and of the `INTERCEPT`."""
    sets = passages[passages["labelled"]].groupby("set")["text"].agg(list)
    used = sets.map(lambda texts: {term for text in texts for term in terms_of(text)})
    shared = used.explode().value_counts().loc[lambda counts: counts >= _LEAST_SETS].index
    words = CountVectorizer(analyzer=terms_of, binary=True, vocabulary=sorted(shared))
    model = LogisticRegression(C=_FIT, max_iter=1000)
    counted = passages["labelled"].map({True: 1, False: _UNLABELLED_WEIGHT})
    model.fit(words.transform(passages["text"]), passages["wish"], counted)
    terms = pd.Index([INTERCEPT, *words.get_feature_names_out()], name="term")
    weights = pd.Series([*model.intercept_, *model.coef_[0]], terms, name="weight").round(2)
    return weights[weights.abs() >= _LEAST_WEIGHT]


def is_wish(text: str, weights: pd.Series) -> bool:
    return bool(weights.reindex([INTERCEPT, *set(terms_of(text))]).sum() > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--play", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace starlint's own weights")
    given = parser.parse_args()
    passages = read_passages(given.data, given.play)
    if given.write:
        fitted(passages).to_csv(WEIGHTS, sep="\t")
    scored = passages[passages["labelled"] & (passages["set"] != "written")]
    found = pd.concat(
        own["text"].apply(is_wish, weights=fitted(passages[passages["set"] != name]))
        for name, own in scored.groupby("set")
    )
    counts = scored.assign(found=found, both=found & scored["wish"]).groupby("set")
    table = counts[["labelled", "wish", "found", "both"]].sum()
    table.loc["all"] = table.sum()
    table = table.eval("precision = both / found\nrecall = both / wish")
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()

"""Plants faults of every kind among real reviews. The wordings in faults.tsv are model-written."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd

EACH = 40
_WORDINGS = pd.read_csv(Path(__file__).with_suffix(".tsv"), sep="\t", quoting=3, na_filter=False)
_LOOK_ALIKES = str.maketrans("aceopxyi", "асеорхуі")
_DIGITS = str.maketrans("oieas", "01345")


def with_faults(reviews: pd.DataFrame, data: Path, seed: int = 0) -> pd.DataFrame:
    """Adds `split`, and `fault`: the kind that was planted in a row, then how after a colon.

    `reviews` has `text`, `rating` from 1 to 5, and `date`. Each is used for one fault at most.
    """
    random = np.random.default_rng(seed)
    split = random.choice(["train", "test"], len(reviews), p=[0.8, 0.2])
    reviews = reviews.reset_index(drop=True).assign(split=split, fault="")
    sided = reviews[(reviews["rating"] != 3) & (reviews["text"].str.split().str.len() >= 10)]
    order = iter(random.permutation(sided.index))

    def draw(count: int = EACH) -> pd.DataFrame:
        return reviews.loc[[next(order) for _ in range(count)]]

    def changed(fault: str, change: Callable[..., str], count: int = EACH) -> pd.DataFrame:
        rows = draw(count)
        return rows.assign(text=[change(text, random) for text in rows["text"]], fault=fault)

    def of_texts(fault: str, texts: list[str]) -> pd.DataFrame:
        return draw(len(texts)).assign(text=texts, fault=fault)

    def real(name: str, count: int) -> list[str]:
        texts = pd.read_csv(data / f"{name}.csv.gz", na_filter=False)["text"][1::2]
        return texts.sample(count, random_state=seed).tolist()

    wordings = _WORDINGS.groupby("kind")["text"].agg(list)
    conflicts, leaks = draw(), changed("leakage", _copied_or_edited)
    added = [
        changed("duplicate", _copied),
        changed("near_duplicate", _edited),
        conflicts.assign(rating=6 - conflicts["rating"], fault="conflicting_label"),
        leaks.assign(split=leaks["split"].map({"train": "test", "test": "train"})),
        of_texts("gibberish", wordings["gibberish"] + [_random_letters(random) for _ in range(8)]),
        of_texts("other_language", real("apps_turkish", 20) + real("shop_portuguese", 20)),
        of_texts("off_topic", real("cebab", EACH)),
    ]
    personal = iter(wordings["personal_data"] * 2)

    def with_spam(fault: str) -> pd.DataFrame:
        """Half stand alone, and half follow a review."""
        rows = draw(len(wordings[fault]))
        before = (rows["text"] + " ").where(np.arange(len(rows)) % 2 == 0, "")
        return rows.assign(text=before + wordings[fault], fault=fault)

    replaced = [
        with_spam("spam:link or code"),
        with_spam("spam:plug"),
        changed("personal_data", lambda text, _: f"{text} {_filled(next(personal), random)}"),
        changed("tampered:look-alike letters", _with_look_alikes, 20),
        changed("tampered:invisible characters", _with_invisibles, 20),
        changed("tampered:digits for letters", _with_digits, 20),
    ]
    if reviews["date"].notna().any():
        day = reviews["date"].quantile(0.5).normalize()
        days = pd.to_timedelta(random.integers(0, 3, EACH), "D")
        # A campaign: one rating, in words that all differ. A mere busy spell is no finding.
        campaign = reviews.loc[
            list(islice((at for at in order if reviews["rating"][at] == 5), EACH))
        ]
        replaced.append(campaign.assign(date=day + days, fault="burst"))
    untouched = reviews.drop(pd.concat(replaced).index)
    return pd.concat([untouched, *replaced, *added]).sample(
        frac=1, random_state=seed, ignore_index=True
    )


def _copied(text: str, random: np.random.Generator) -> str:
    return [text, text, text.lower(), f"{text.replace(' ', '  ')}!!"][random.integers(4)]


def _edited(text: str, random: np.random.Generator) -> str:
    words = text.split()
    at = random.integers(1, len(words) - 1)
    edits = [
        [*words[:at], "honestly", *words[at:]],
        [*words[:at], *words[at + 1 :]],
        [*words[:at], "thing", *words[at + 1 :]],
        [*words, "Hope this helps."],
        ["Update:", *words[: -max(1, len(words) // 10)]],
    ]
    return " ".join(edits[random.integers(len(edits))])


def _copied_or_edited(text: str, random: np.random.Generator) -> str:
    return (_copied, _edited)[random.integers(2)](text, random)


def _random_letters(random: np.random.Generator) -> str:
    lengths = random.integers(3, 10, random.integers(2, 9))
    return " ".join("".join(random.choice(list(ascii_lowercase), length)) for length in lengths)


def _filled(wording: str, random: np.random.Generator) -> str:
    # The payment networks' published test numbers.
    card = random.choice(["4111 1111 1111 1111", "5555 5555 5555 4444", "4012 8888 8888 1881"])
    name = random.choice(["buyer.one", "somebody77", "a_customer"])
    return re.sub("{d}", lambda _: str(random.integers(10)), wording).format(
        name=name,
        NAME=name.upper(),
        card=card,
        card_dashes=card.replace(" ", "-"),
        card_plain=card.replace(" ", ""),
    )


def _in_some_words(text: str, random: np.random.Generator, change: Callable[[str], str]) -> str:
    words = list(dict.fromkeys(re.findall("[a-z]{4,}", text))) or [text]
    for word in random.permutation(words)[: random.integers(1, 4)]:
        text = text.replace(word, change(word), 1)
    return text


def _with_look_alikes(text: str, random: np.random.Generator) -> str:
    return _in_some_words(text, random, lambda word: word.translate(_LOOK_ALIKES))


def _with_invisibles(text: str, random: np.random.Generator) -> str:
    mark = random.choice(list("\u200b\u200c\u200d\u2060\ufeff"))
    return _in_some_words(text, random, lambda word: word[:2] + mark + word[2:])


def _with_digits(text: str, random: np.random.Generator) -> str:
    """A digit for one inner letter, in three words."""
    words = list(dict.fromkeys(re.findall(r"\b[a-z]+[oieas][a-z]{2,}\b", text)))
    for word in random.permutation(words)[:3]:
        disguised = re.sub(r"\B[oieas]", lambda letter: letter[0].translate(_DIGITS), word, count=1)
        text = text.replace(word, disguised, 1)
    return text

"""Cuts reviews into passages: their clauses, which mostly have one subject and one opinion."""

from collections.abc import Iterator

import pandas as pd
import regex

from .language import main_languages

# Only a review's opening is read, so that one very long text can't take the whole budget.
_MOST_CHARACTERS = 3000
# A piece between commas that is shorter than this ("Sadly") stays with its neighbour.
_LEAST_CHARACTERS = 8
# A text without punctuation is cut into even pieces of at most this many words.
_MOST_WORDS = 24
_LONGEST_PASSAGE = 300

_BUT = (
    "but|however|except|nhưng|tuy nhiên|pero|porém|aber|jedoch|però|maar|mutta|fakat|ancak|tapi"
    "|tetapi|lekin|но|однако|αλλά|لكن|लेकिन|하지만|그런데"
)
_BUT_UNSPACED = "但是|可是|不过|しかし"
# These mean something else in another language: "mais" is Portuguese for "more".
_BUT_ONLY_IN = {
    "men": ["da", "no", "sv"],
    "ale": ["cs", "pl", "sk"],
    "mais": ["fr"],
    "ma": ["it"],
    "mas": ["pt"],
    "dar": ["ro"],
    "ama": ["tr"],
}
_SENTENCE_END = (
    r"[.!?]+(?:\s|$)|\.{2,}|[\n。！？।؟;；]|(?<=\pL\pL)[.!?](?=\pL\pL)|\s[-–—]\s|\b(?:al)?though\b"
)
_COMMA = regex.compile(r",(?!\d)|[，、،]")
_TWO_LETTERS = regex.compile(r"\pL[\pL\pM]")


class Cutter:
    """Cuts texts in the languages of a `sample` of them."""

    def __init__(self, sample: pd.Series) -> None:
        languages = set(main_languages(sample))
        own = (word for word, used in _BUT_ONLY_IN.items() if not languages.isdisjoint(used))
        but = rf"\b(?:{'|'.join([_BUT, *own])})\b|{_BUT_UNSPACED}"
        self._breaks = regex.compile(f"({but})|{_SENTENCE_END}", regex.IGNORECASE)

    def cut(self, texts: pd.Series) -> pd.DataFrame:
        """Each passage's `text`, under its review's index, and whether it `turns`.

        A passage turns if "but", or the like, joins it to the one before.
        """
        lines = [(review, *each) for review, text in texts.items() for each in self._cut(text)]
        table = pd.DataFrame(lines, columns=["review", "text", "turns"])
        table = table.astype({"review": texts.index.dtype, "text": "str", "turns": bool})
        return table.set_index("review").rename_axis(texts.index.name)

    def _cut(self, text: str) -> Iterator[tuple[str, bool]]:
        pieces, has_begun, turns = self._breaks.split(text[:_MOST_CHARACTERS]), False, False
        for but, sentence in zip([None, *pieces[1::2]], pieces[::2], strict=True):
            turns = turns or (has_begun and but is not None)
            for clause in _clauses(sentence):
                yield clause, turns
                has_begun, turns = True, False


def passages_of(texts: pd.Series) -> pd.Series:
    """Each text's passages, under its index."""
    return Cutter(texts).cut(texts)["text"]


def _clauses(sentence: str) -> Iterator[str]:
    pieces: list[str] = []
    for piece in filter(None, (each.strip(" ,:-") for each in _COMMA.split(sentence))):
        if pieces and min(len(piece), len(pieces[-1])) < _LEAST_CHARACTERS:
            pieces[-1] += f", {piece}"
        else:
            pieces.append(piece)
    for words in map(str.split, pieces):
        count = -(-len(words) // _MOST_WORDS)
        for at in range(count):
            clause = " ".join(words[at * len(words) // count : (at + 1) * len(words) // count])
            if _TWO_LETTERS.search(clause):
                yield clause[:_LONGEST_PASSAGE]

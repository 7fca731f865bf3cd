"""Reads WordNet's database files. NLTK's reader can't open a system copy, which lacks two."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources.abc import Traversable

from .wordnet_files import PARTS_OF_SPEECH

# How the files write a part of speech: in pointers, and in sense keys. "s" and 5 are adjectives
# that hang on a head adjective, as "delicious" does on "tasty".
_PARTS = dict(zip("nvars12345", (*PARTS_OF_SPEECH, "adj") * 2, strict=True))
ANTONYM, SIMILAR = "!", "&"


@dataclass(frozen=True)
class Sense:
    """A meaning that some words share: a synset."""

    part: str
    words: tuple[str, ...]
    definition: str
    is_satellite: bool
    links: tuple[tuple[str, str, int], ...]
    """Each one's symbol, and the part of speech and offset of its target."""


class WordNet:
    """Words are lemmas in lower case, with "_" for a space."""

    def __init__(self, folder: Traversable) -> None:
        def lines(name: str) -> list[str]:
            text = (folder / name).read_text(encoding="utf-8")
            return [line for line in text.splitlines() if line and not line.startswith(" ")]

        self._sense = cache(self._sense)  # type: ignore[method-assign]
        self._data = {part: (folder / f"data.{part}").read_bytes() for part in PARTS_OF_SPEECH}
        self._index = {
            part: dict(line.split(" ", 1) for line in lines(f"index.{part}"))
            for part in PARTS_OF_SPEECH
        }
        self.uses: Counter[tuple[str, str]] = Counter()
        """How often a word was seen as a part of speech in WordNet's tagged texts."""
        for key, _, count in map(str.split, lines("cntlist.rev")):
            word, code = key.split("%")
            self.uses[word, _PARTS[code[0]]] += int(count)
        self.irregular_lemmas: dict[tuple[str, str], str] = {}
        self.irregular_forms: dict[tuple[str, str], list[str]] = defaultdict(list)
        for part in PARTS_OF_SPEECH:
            for form, lemma, *_ in map(str.split, lines(f"{part}.exc")):
                self.irregular_lemmas[form, part] = lemma
                self.irregular_forms[lemma, part].append(form)

    def has(self, word: str, part: str) -> bool:
        return word in self._index[part]

    def senses(self, word: str, part: str) -> list[Sense]:
        """The commonest first."""
        if not self.has(word, part):
            return []
        fields = self._index[part][word].split()
        return [self._sense(part, int(offset)) for offset in fields[-int(fields[1]) :]]

    def linked(self, sense: Sense, link: str) -> list[Sense]:
        return [self._sense(part, at) for symbol, part, at in sense.links if symbol == link]

    def antonyms(self, word: str, part: str) -> set[str]:
        """Indirect ones too: "delicious" is like "tasty", against "tasteless", like "bland"."""
        heads = [
            head
            for sense in self.senses(word, part)
            for head in (self.linked(sense, SIMILAR) if sense.is_satellite else [sense])
        ]
        opposed = [other for head in heads for other in self.linked(head, ANTONYM)]
        opposed += [like for other in opposed for like in self.linked(other, SIMILAR)]
        return {antonym for sense in opposed for antonym in sense.words}

    def _sense(self, part: str, offset: int) -> Sense:
        data = self._data[part]
        entry, gloss = data[offset : data.index(b"\n", offset)].decode().split("|", 1)
        fields = entry.split()
        end = 4 + 2 * int(fields[3], 16)
        links = fields[end + 1 : end + 1 + 4 * int(fields[end])]
        return Sense(
            part,
            # An adjective may carry a note on its position, as in "galore(ip)". Names are left out.
            tuple(word.split("(")[0] for word in fields[4:end:2] if word.islower()),
            gloss.split(";")[0].strip(),
            fields[2] == "s",
            tuple(
                (symbol, _PARTS[code], int(at))
                for symbol, at, code in zip(links[::4], links[1::4], links[2::4], strict=True)
            ),
        )

"""WordNet, as NLTK reads it: from NLTK's data, a system copy, or a download."""

import io
import warnings
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

import nltk
import pooch
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

from starlint.core.errors import StarlintError
from starlint.core.home import cache_folder

DOWNLOAD = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
CHECKSUM = "sha256:cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59"
SYSTEM_COPY = "/usr/share/wordnet"
PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
"""Each with NLTK's letter for it."""
# The digit in a sense key. 5 is an adjective that hangs on another: "delicious" on "tasty".
_PART_OF_DIGIT = dict(zip("12345", (*PARTS_OF_SPEECH, "adj"), strict=True))
_SUBJECT_FILES = 45


class WordNet:
    """Looks up lemmas in lower case, with "_" for a space."""

    def __init__(self, root: nltk.data.PathPointer) -> None:
        with warnings.catch_warnings(action="ignore"):  # That it knows only English.
            self._corpus = _EnglishCorpus(root, omw_reader=None)
        self.senses = cache(self.senses)  # type: ignore[method-assign]
        self._lemmas = {
            part: set(self._corpus.all_lemma_names(letter))
            for part, letter in PARTS_OF_SPEECH.items()
        }
        self.uses: Counter[tuple[str, str]] = Counter()
        """How often a word was seen as a part of speech. NLTK's counts leave some senses out."""
        for key, _, count in map(str.split, self._corpus.raw("cntlist.rev").splitlines()):
            word, code = key.split("%")
            self.uses[word, _PART_OF_DIGIT[code[0]]] += int(count)

    def has(self, word: str, part: str) -> bool:
        return word in self._lemmas[part]

    def senses(self, word: str, part: str) -> tuple[Synset, ...]:
        """The senses of a word, the commonest first."""
        lemmas = self._corpus.lemmas(word, PARTS_OF_SPEECH[part]) if self.has(word, part) else []
        return tuple(dict.fromkeys(lemma.synset() for lemma in lemmas))

    def antonyms(self, word: str, part: str) -> set[str]:
        """A word's opposites, indirect ones too: "delicious" is like "tasty", against "bland"."""
        heads = [
            head
            for sense in self.senses(word, part)
            for head in (similar_senses(sense) if sense.pos() == "s" else [sense])
        ]
        lemmas = [lemma for head in heads for lemma in head.lemmas()]
        opposed = [antonym.synset() for lemma in lemmas for antonym in lemma.antonyms()]
        opposed += [similar for sense in opposed for similar in similar_senses(sense)]
        return {antonym for sense in opposed for antonym in words_of(sense)}


def words_of(sense: Synset) -> list[str]:
    """The words for a sense, without names."""
    return [word for word in sense.lemma_names() if word.islower()]


def definition_of(sense: Synset) -> str:
    return sense.definition().split(";")[0].strip()


def similar_senses(sense: Synset) -> list[Synset]:
    """The senses that are similar to an adjective's. NLTK's own order differs from run to run."""
    return sorted(sense.similar_tos(), key=Synset.offset)


class _EnglishCorpus(WordNetCorpusReader):
    """NLTK's reader without the two files that a system copy lacks and no attack needs."""

    def open(self, file: str) -> IO[str]:
        if file == "lexnames":
            return io.StringIO("".join(f"{at} unnamed 0\n" for at in range(_SUBJECT_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Skips the map to other languages' senses, which is made from `index.sense`."""


@cache
def load_wordnet() -> WordNet:
    return WordNet(find_wordnet())


def find_wordnet() -> nltk.data.PathPointer:
    """The folder of WordNet's files. It is downloaded if this machine has none."""
    ours = cache_folder() / "nltk_data"
    # NLTK reads only from the folders on its path.
    nltk.data.path += [path for path in (SYSTEM_COPY, str(ours)) if path not in nltk.data.path]
    for folder in ("corpora/wordnet/", "corpora/wordnet.zip/wordnet/"):
        with suppress(LookupError):
            return nltk.data.find(folder)
    with suppress(LookupError):
        return nltk.data.FileSystemPathPointer(Path(nltk.data.find("data.adj")).parent)
    try:
        for private in (ours, ours / "corpora"):  # NLTK reads no folder that others can write to.
            private.mkdir(0o700, parents=True, exist_ok=True)
        archive = pooch.retrieve(DOWNLOAD, CHECKSUM, "wordnet.zip", ours / "corpora")
    except (OSError, ValueError) as error:
        raise StarlintError(
            f"This attack needs WordNet, which could not be downloaded ({type(error).__name__}). "
            f"Install a system copy (Debian: wordnet-base), or save {DOWNLOAD} as "
            "FOLDER/corpora/wordnet.zip and set NLTK_DATA to FOLDER."
        ) from error
    return nltk.data.ZipFilePathPointer(archive, "wordnet/")

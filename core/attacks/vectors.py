"""A user's word vectors, such as the counter-fitted ones that TextFooler was published with."""

from itertools import islice
from pathlib import Path

import numpy as np

from starlint.core.errors import StarlintError

# Such files list the commonest words first, and the rest are seldom words at all.
MAX_WORDS = 200_000


class WordVectors:
    """A text file with a word and its numbers on each line, as GloVe and word2vec write."""

    def __init__(self, path: Path) -> None:
        rows: dict[str, np.ndarray] = {}
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(islice(file, MAX_WORDS), start=1):
                fields = line.split()
                # word2vec's first line gives the table's size.
                is_size = number == 1 and len(fields) == 2 and "".join(fields).isdigit()
                if fields and fields[0].isalpha() and not is_size:
                    width = len(next(iter(rows.values()), fields[1:]))
                    rows.setdefault(fields[0].lower(), _vector(fields[1:], width, path, number))
        if len(rows) < 2:
            raise _unreadable(path, "it has fewer than two words")
        self._words, self._places = list(rows), {word: at for at, word in enumerate(rows)}
        self._matrix = np.stack(list(rows.values()))

    def nearest(self, word: str, count: int, least_cosine: float) -> list[str]:
        if word not in self._places:
            return []
        cosines = self._matrix @ self._matrix[self._places[word]]
        cosines[self._places[word]] = -np.inf
        close = np.flatnonzero(cosines >= least_cosine)
        return [self._words[at] for at in close[np.argsort(-cosines[close])[:count]]]


def _vector(fields: list[str], width: int, path: Path, line: int) -> np.ndarray:
    try:
        vector = np.array(fields, dtype=np.float32)
    except ValueError:
        raise _unreadable(path, f"line {line} has more than numbers after its word") from None
    if len(vector) != width or width < 2 or not np.isfinite(vector).all():
        raise _unreadable(path, f"line {line} has too few or too many numbers")
    return vector / (np.linalg.norm(vector) or 1)


def _unreadable(path: Path, cause: str) -> StarlintError:
    return StarlintError(
        f"{path} is not a file of word vectors: {cause}. Give an unzipped text file with a word "
        "and its numbers on each line, separated by spaces."
    )

"""Tries a judge on known sentences, before its opinion of any review counts."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.languages import ENGLISH, likely_languages
from starlint.core.models.protocols import Arrays, ResultCache
from starlint.core.reviews.records import Reviews

from .head import ROUND
from .known_sentences import KNOWN_SENTENCES
from .readers import FunctionReader, has_words, readable

# How far a judge's leans for praise must lie above those for complaints. The scale is 2 wide.
_LEAST_GAP = 0.3
# A lean this far on the wrong side rules a language out. A classifier for English is sure of its
# guesses in other languages, and three lucky ones in four would pass.
_GROSS_ERROR = 0.5
_SIDES = np.array([1, 1, -1, -1])
# In a language's four sentences. Flan-T5 meets 2 in Portuguese, which it reads, and 13 in Russian.
_MOST_UNKNOWN_TOKENS = 4
# A reader that looks for particular words gets this many reviews to find one in.
_MOST_REVIEWS = 2000


def tried_model(
    checkpoint: Checkpoint, reader: FunctionReader, languages: pd.Series, cache: ResultCache
) -> FunctionReader:
    """A model that starlint does not know, kept to the languages in which it passes the trial.

    A classifier whose best class comes first is turned round.

    Args:
        checkpoint: The model's files.
        reader: The model as a reader.
        languages: The language of each review in a sample of the file.
        cache: Keeps what the model's tokenizer made of the sentences.
    """
    if checkpoint.classifies and not _passes_any(reader, languages):
        turned = _turned(reader)
        reader = turned if _passes_any(turned, languages) else reader
    require_passing(checkpoint.name, reader, languages)
    return replace(reader, languages=_PassedLanguages(checkpoint, reader, cache))


def require_passing(name: str, reader: FunctionReader, languages: pd.Series) -> None:
    """Raises unless the judge `name` passes in English or in one of the file's `languages`.

    A file that is mostly in a language without known sentences may have a judge for that alone.
    """
    if languages.mode()[0] in KNOWN_SENTENCES and not _passes_any(reader, languages):
        raise _refusal(name, reader)


def require_useful(name: str, reader: FunctionReader, reviews: Reviews) -> None:
    """Raises if the caller's own reader fails the trial, and gives all `reviews` the same lean.

    It may rightly know only its own subject's words, or only this file's texts.
    """
    languages = likely_languages(reviews.texts, reviews.languages)
    allowed = readable(reader, languages) & has_words(reviews.texts)
    with suppress(Exception):  # A fault that is not about our sentences shows again on reviews.
        if not allowed.any() or _passes_any(reader, languages[allowed]):
            return
    # From each rating in turn, so that praise and complaints both come early.
    given = pd.Series(reviews.given[allowed])
    order = np.argsort(given.groupby(given).cumcount().to_numpy(), kind="stable")
    texts = reviews.texts[allowed].iloc[order].drop_duplicates().head(_MOST_REVIEWS).tolist()
    leans = np.empty(0)
    for start in range(0, len(texts), ROUND):
        leans = np.r_[leans, reader.read(texts[start : start + ROUND])]
        if len(np.unique(leans)) > 1:
            return
    if len(leans) > 1 and not np.isnan(leans[0]):
        raise StarlintError(
            f"The judge {name} can't tell praise from complaints: it failed on plain sentences, "
            f"and gave all {len(leans):,} reviews that it was tried on the lean {leans[0]:.2f}. "
            "Mend it, or choose another judge."
        )


@dataclass(frozen=True)
class _PassedLanguages:
    """Tries each language when it is asked about. One without known sentences is trusted."""

    checkpoint: Checkpoint
    reader: FunctionReader
    cache: ResultCache

    def __contains__(self, language: object) -> bool:
        if not (sentences := KNOWN_SENTENCES.get(str(language))):
            return True
        errs = (self.reader.read(list(sentences)) * _SIDES < -_GROSS_ERROR).any()
        return not errs and _passes(self.reader, str(language)) and self._spells(sentences)

    def _spells(self, sentences: tuple[str, ...]) -> bool:
        """Flan-T5 lacks many Russian letters. It guesses plain sentences, and misreads reviews."""
        unknown = self.cache.arrays(_unknown_tokens, self.checkpoint, " ".join(sentences))
        return bool(unknown["count"] <= _MOST_UNKNOWN_TOKENS)


def _unknown_tokens(checkpoint: Checkpoint, text: str) -> Arrays:
    from transformers import AutoTokenizer  # It loads torch, which a cached audit does without.

    tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
    return {"count": np.array(tokenizer(text)["input_ids"].count(tokenizer.unk_token_id))}


def _passes_any(reader: FunctionReader, languages: pd.Series) -> bool:
    codes = pd.Series([ENGLISH, *languages.value_counts().index]).drop_duplicates()
    codes = codes[readable(reader, codes) & codes.isin(list(KNOWN_SENTENCES))]
    return any(_passes(reader, code) for code in codes)


def _passes(reader: FunctionReader, language: str) -> bool:
    leans = np.nan_to_num(reader.read(list(KNOWN_SENTENCES[language])))
    praise, complaints = leans[_SIDES > 0].mean(), leans[_SIDES < 0].mean()
    return bool(complaints <= 0 <= praise and praise - complaints >= _LEAST_GAP)


def _turned(reader: FunctionReader) -> FunctionReader:
    return replace(reader, function=lambda texts: -reader.read(texts))


def _refusal(name: str, reader: FunctionReader) -> StarlintError:
    texts = list(KNOWN_SENTENCES[ENGLISH])
    praise, complaint = (
        f"{'no answer' if np.isnan(lean) else f'the lean {lean:.2f}'} for “{text}”"
        for text, lean in zip(texts[::2], reader.read(texts)[::2], strict=True)
    )
    return StarlintError(
        f"The judge {name} can't tell praise from complaints: it gave {praise}, and {complaint}. "
        "Choose another judge."
    )

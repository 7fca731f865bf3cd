"""The stage that finds the themes of the complaints, and the reviews in each."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.languages import is_foreign, sampled_languages
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress
from starlint.core.settings import MULTILINGUAL_ENCODER, SENTENCE_ENCODER, THEME_ENCODERS, Settings
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import THEME_VECTORS, THEMES
from starlint.core.store.tracker import Step

from . import theme_search
from .themes import Edits, Theme, is_critical, read_edits, tidy_name, unit, write_edits

if TYPE_CHECKING:
    from starlint.core.models.encoder import Encoder

_PASSAGE_TOKENS, _PRAISE_PASSAGES = 48, 300
# The word model lists this many times a theme's share of the passages past the budget, which
# takes in nine tenths of its members. The encoder checks each list with this part of the budget.
_SHORTLIST, _CHECKING_SHARE = 2, 1 / 8
_CHARACTERS_PER_TOKEN, _TOKENS_PER_SECOND = 4, 9000


def plan_themes(tokens: float, settings: Settings) -> dict[str, Step]:
    seconds = 3 + min(tokens / 2, settings.budget.theme_tokens) / _TOKENS_PER_SECOND + tokens / 1e6
    return {"themes": Step("Finding the themes of the complaints", seconds)}


def find_themes(runtime: Runtime, audit: AuditFolder, describe: str | None = None) -> None:
    """Writes `THEMES` and `THEME_VECTORS`. `describe` adds a theme of the user's own."""
    edits, queue = _edits(audit, describe), audit.queue()
    if queue is None or audit.summary() is None:
        raise StarlintError("The audit has not finished its queue. Run it again to resume.")
    queue = queue.sort_index().sample(frac=1, random_state=audit.settings.seed)
    texts, critical = queue["model_text"], is_critical(queue, audit.scale)
    runtime.tracker.plan(plan_themes(texts.str.len().sum() / _CHARACTERS_PER_TOKEN, audit.settings))
    with runtime.tracker.stage("themes") as progress:
        checkpoint = runtime.find(_encoder_name(audit.settings, texts))
        encoder = cache(partial(_load_encoder, checkpoint))
        typed = theme_search.passages_of(texts[critical])
        passages = theme_search.without_brands(typed, queue["product"])
        budget = audit.settings.budget.theme_tokens
        covered = _within_budget(passages, queue.index, budget)
        read = passages[passages.index.isin(covered)]
        praise = theme_search.passages_of(texts[~critical].head(4 * _PRAISE_PASSAGES))
        found = runtime.cache.arrays(
            _search,
            checkpoint,
            read.to_frame(),
            praise.drop_duplicates().head(_PRAISE_PASSAGES).tolist(),
            encoder=encoder,
            progress=progress,
        )

        def embed(texts: Sequence[str]) -> np.ndarray:
            return runtime.cache.arrays(_read, checkpoint, list(texts), encoder=encoder)["vectors"]

        faults, vectors = found["faults"], found["vectors"].astype(np.float32)
        themes = _with_described(found, edits, vectors[faults], embed)
        members = _members(themes, passages, found, embed, budget)
        members["passage"] = typed.array[members["passage"].to_numpy()]
    arrays = {
        "model": np.array(checkpoint.name),
        "names": np.array([theme.name for theme in themes], str),
        "centres": np.array([theme.centre for theme in themes]),
        "origin": found["origin"],
        "vectors": found["vectors"][faults],
        "reviews": read.index[faults].to_numpy(),
        "covered": covered.to_numpy(),
    }
    audit.results.write(THEME_VECTORS, arrays)
    audit.results.write(THEMES, members)
    if edits != read_edits(audit):
        write_edits(audit, Edits(edits.added, edits.names | read_edits(audit).names))


def _edits(audit: AuditFolder, describe: str | None) -> Edits:
    """An audit that follows another begins with that one's changes."""
    edits = read_edits(audit)
    if audit.after and edits == Edits() and not audit.results.has(THEMES):
        with suppress(StarlintError):  # That audit may have been deleted since.
            edits = read_edits(AuditFolder(audit.after))
    if describe is None:
        return edits
    if not (name := tidy_name(describe)):
        raise StarlintError("The description is empty. Describe the theme in a few words.")
    return Edits(list(dict.fromkeys([*edits.added, name])), edits.names)


def _encoder_name(settings: Settings, texts: pd.Series) -> str:
    """An encoder in a folder is used here too, as its owner may have no way to fetch another."""
    if Path(settings.model).is_dir() and not settings.as_is:
        return settings.model
    if settings.model in THEME_ENCODERS:
        return THEME_ENCODERS[settings.model]
    return MULTILINGUAL_ENCODER if is_foreign(sampled_languages(texts)) else SENTENCE_ENCODER


def _within_budget(passages: pd.Series, reviews: pd.Index, budget: int) -> pd.Index:
    """The first of the `reviews`, as many as the encoder can read the passages of."""
    spent = _tokens(passages).groupby(level=0).sum().reindex(reviews, fill_value=0).cumsum()
    return reviews[spent <= budget]


def _tokens(passages: pd.Series) -> pd.Series:
    return (passages.str.len() / _CHARACTERS_PER_TOKEN + 2).clip(upper=_PASSAGE_TOKENS)


def _load_encoder(checkpoint: Checkpoint) -> "Encoder":
    from starlint.core.models.encoder import Encoder  # A cached audit never imports torch.

    return Encoder(checkpoint, tuned_layers=None)


def _embed(encoder: Callable[[], "Encoder"], texts: Sequence[str]) -> np.ndarray:
    model = encoder()
    codes, distinct = pd.factorize(np.array(texts, object))
    with model.in_bulk():
        tokens = model.tokenize(distinct.tolist(), _PASSAGE_TOKENS)
        return unit(model.activations(tokens, [model.frozen_top])[0, :, 0])[codes]


def _read(checkpoint: Checkpoint, texts: list[str], encoder: Callable[[], "Encoder"]) -> Arrays:
    """`checkpoint` stands for the `encoder` in the cache's key, here and in `_search`."""
    return {"vectors": _embed(encoder, texts)}


def _search(
    checkpoint: Checkpoint,
    passages: pd.DataFrame,
    praise: list[str],
    encoder: Callable[[], "Encoder"],
    progress: Progress,
) -> Arrays:
    if passages.empty:
        none = np.zeros((0, encoder().width), np.float16)
        empty = {"names": np.array([], str), "faults": np.array([], bool), "centres": none}
        return empty | {"vectors": none, "origin": np.zeros(encoder().width)}
    done = 0

    def embed(texts: Sequence[str]) -> np.ndarray:
        nonlocal done
        pieces = []
        for start in range(0, len(texts), 1000):
            pieces.append(_embed(encoder, texts[start : start + 1000]))
            done += len(pieces[-1])
            progress(min(done / (len(passages) + 1000), 1))
        return np.concatenate(pieces)

    search = theme_search.Search(passages.iloc[:, 0], praise, embed)
    themes = search.themes()
    return asdict(search.tone) | {
        "names": np.array([theme.name for theme in themes], str),
        "centres": np.array([theme.centre for theme in themes]),
        "vectors": search.vectors.astype(np.float16),
        "faults": search.faults,
    }


def _with_described(
    found: Arrays, edits: Edits, vectors: np.ndarray, embed: theme_search.Embed
) -> list[Theme]:
    """Adds people's own themes, and those that they renamed in a run that found others."""
    origin, names = found["origin"], found["names"].tolist()
    themes = [Theme(name, at, origin) for name, at in zip(names, found["centres"], strict=True)]
    if not (wanted := [n for n in dict.fromkeys([*edits.added, *edits.names]) if n not in names]):
        return themes
    described = [
        theme_search.described_theme(name, vector, vectors, origin)
        for name, vector in zip(wanted, embed(wanted), strict=True)
    ]
    renamed = [theme for theme in described if theme.name not in edits.added]
    kept = (t for t in themes if t.name in edits.names or not any(map(t.resembles, renamed)))
    return [*kept, *described]


def _members(
    themes: list[Theme], passages: pd.Series, found: Arrays, embed: theme_search.Embed, budget: int
) -> pd.DataFrame:
    """`THEMES`, with each `passage` as its position. `found` has read the first `passages`."""
    vectors = found["vectors"].astype(np.float32)
    closeness, held = _held(themes, vectors, found["faults"])
    read, unread = passages.iloc[: len(vectors)], passages.iloc[len(vectors) :]
    if len(unread) and held.any():
        places, shares = theme_search.by_their_words(read, closeness, unread), held.mean(axis=0)
        listed = places <= _SHORTLIST * shares
        spent = np.cumsum(listed * _tokens(unread).to_numpy()[:, np.newaxis], axis=0)
        checked = listed & (spent <= _CHECKING_SHARE * budget)
        near, taken = np.full(places.shape, np.nan), (places <= shares) & ~checked
        if (some := checked.any(axis=1)).any():
            vectors = embed(unread[some].tolist())
            tone = theme_search.Tone(found["origin"], found["from_praise"], found["general"])
            near[some], confirmed = _held(themes, vectors, tone.faults(unread[some], vectors))
            taken[some] |= checked[some] & confirmed
        closeness, held = np.vstack([closeness, near]), np.vstack([held, taken])
    rows, columns = np.nonzero(held)
    members = pd.DataFrame(
        {
            "review": passages.index[rows],
            "theme": pd.Series([theme.name for theme in themes], dtype="str").array[columns],
            "passage": rows,
            "closeness": closeness[rows, columns],
        }
    )
    return members.sort_values("closeness", ascending=False, kind="stable", ignore_index=True)


def _held(
    themes: list[Theme], vectors: np.ndarray, faults: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Passages × themes: how close each lies, and whether it belongs."""
    shape = (len(vectors), len(themes))
    closeness, held = np.zeros(shape), np.zeros(shape, bool)
    for at, theme in enumerate(themes):
        closeness[:, at], held[:, at] = theme.closeness(vectors), faults & theme.holds(vectors)
    return closeness, held

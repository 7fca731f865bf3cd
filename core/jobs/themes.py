"""The stage that finds the themes of complaints and praise, and the reviews in each."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.analysis.reviews import is_complaint
from starlint.core.analysis.themes import describe_themes, theme_reviews
from starlint.core.errors import StarlintError
from starlint.core.export.spreadsheet import write_csv, write_pieces
from starlint.core.models.languages import is_foreign, sampled_languages
from starlint.core.models.vectors import sentence_vectors
from starlint.core.progress import Progress, no_progress, part
from starlint.core.ranking.judges import find_local_judge, model_reader
from starlint.core.reviews.masking import masked
from starlint.core.settings import MULTILINGUAL_ENCODER, SENTENCE_ENCODER, THEME_ENCODERS, Settings
from starlint.core.store import files
from starlint.core.store.folder import (
    PRAISE_FILE,
    SHOWN_COLUMNS,
    THEME_REVIEWS_FILE,
    THEMES_FILE,
    AuditFolder,
)
from starlint.core.store.masked import with_masks
from starlint.core.store.results import SCORES, SUBJECTS, THEME_LIST, THEMES
from starlint.core.themes.edits import ADD
from starlint.core.themes.theme import ADDED, COMPLAINT, GIVEN, KINDS, PRAISE, Embed, Judge, Theme
from starlint.core.verdicts import themes as stored
from starlint.core.verdicts.log import login_name

from . import warm
from .incidents import write_incidents
from .stage import Job, Workload, give_back_memory, stage

_PASSAGES_PER_CHUNK = 4096
_READ_PER_SECOND = 10_000  # tokens, by the encoder
_COUNTED_PER_SECOND = 150_000  # tokens, by the word models
_READING_SHARE = 0.8  # of the progress bar
_WRITTEN_AT_ONCE = 100_000  # reviews, each with about ten lines
_REST_SECONDS = 8  # longer than it takes to read a review

_writing: dict[Path, threading.Timer] = {}


def _seconds(work: Workload, settings: Settings) -> float:
    read = min(work.tokens, settings.budget.theme_tokens)
    return 7 + read / _READ_PER_SECOND + work.tokens / _COUNTED_PER_SECOND


@stage("themes", "Finding the themes", _seconds)
def find_themes(
    job: Job,
    progress: Progress,
    describe: str | None = None,
    examples: Sequence[str] = (),
    kind: str = COMPLAINT,
    who: str | None = None,
) -> None:
    """Writes `THEMES`, `THEME_LIST` and `SUBJECTS`.

    Args:
        job: The audit, which has finished its queue.
        progress: Is told how far the stage has come.
        describe: The description of a theme to add.
        examples: Texts that raise that theme.
        kind: That theme's kind.
        who: Whoever adds it.
    """
    added = [] if describe is None else [_described(describe, examples, kind)]
    _search(job, progress, *_known_themes(job.audit, added))
    give_back_memory()
    _log_added(job.audit, added, who)
    write_themes(job.audit)


def _search(job: Job, progress: Progress, known: list[Theme], propose: bool) -> None:
    from starlint.core.themes.search import search_themes  # Pages import this module.

    audit = job.audit
    found = search_themes(
        leaning_reviews(job),
        sentence_reader(job, part(progress, 0, _READING_SHARE)),
        audit.settings.budget.theme_tokens,
        known,
        propose,
        quote_judge(job),
        part(progress, _READING_SHARE, 1),
    )
    subjects = {"reviews": found.subjects.index.to_numpy(), "vectors": found.subjects.to_numpy()}
    audit.results.write(SUBJECTS, subjects)
    audit.results.write(THEME_LIST, {"themes": list(map(asdict, found.themes))})
    audit.results.write(THEMES, found.lines)


def _log_added(audit: AuditFolder, added: list[Theme], who: str | None) -> None:
    for theme in added:
        if theme.key not in [each.key for each in stored.shown_themes(audit).themes]:
            stored.log_changes(audit, who or login_name(), (ADD, theme.key, ""))


def write_themes(audit: AuditFolder) -> None:
    """Writes the themes' files. A rerun writes none until it has taken the audit's place."""
    if audit.run != audit.manifest.run:
        return
    # In the file's order, as the queue's would be a second copy of every text.
    scores = audit.results.read(SCORES)[["lean", "suspect"]].sort_index()
    reviews, shown = scores.join(audit.records(SHOWN_COLUMNS)), stored.shown_themes(audit)
    write_incidents(audit, reviews)
    for name, kind in ((THEMES_FILE, COMPLAINT), (PRAISE_FILE, PRAISE)):
        with files.replacing(audit.path / name) as draft:
            write_csv(describe_themes(stored.load_themes(audit, reviews, kind), reviews), draft)
    places = reviews[["file", "row"]]
    starts = range(0, max(len(reviews), 1), _WRITTEN_AT_ONCE)
    pieces = (theme_reviews(shown, places[at : at + _WRITTEN_AT_ONCE]) for at in starts)
    with files.replacing(audit.path / THEME_REVIEWS_FILE) as draft:
        write_pieces(pieces, draft)


def write_themes_soon(audit: AuditFolder) -> None:
    """`write_themes` in the background, once no further call has come for a few seconds."""

    def write() -> None:
        with suppress(StarlintError, OSError):  # The audit may have been deleted since.
            write_themes(AuditFolder(audit.path))

    if waiting := _writing.get(audit.path):
        waiting.cancel()
    _writing[audit.path] = threading.Timer(_REST_SECONDS, write)
    _writing[audit.path].start()


def leaning_reviews(job: Job) -> pd.DataFrame:
    """The reviews as `search_themes` takes them, masked. A suspect's rating is not believed."""
    audit, scale = job.audit, job.audit.scale
    if audit.summary() is None:
        raise StarlintError("The audit has not finished its queue. Run it again to resume.")
    queue = with_masks(audit, job.reviews.table[["rating", "model_text"]])
    queue = queue.join(audit.results.read(SCORES)[["lean", "suspect"]])
    queue = queue.sample(frac=1, random_state=audit.settings.seed)
    given = pd.Series(scale.lean(queue["rating"].to_numpy()), queue.index)
    read = queue["lean"].fillna(given)
    lean = ((given + read) / 2).mask(queue["suspect"], read) * scale.direction
    complaint = is_complaint(queue, scale)
    return pd.DataFrame(
        {
            "text": queue["model_text"],
            "lean": lean,
            "complaint": complaint,
            "suspect": queue["suspect"],
        }
    )


def sentence_reader(job: Job, progress: Progress = no_progress) -> Embed:
    """The sentence encoder for the job's reviews. It is loaded only for what the cache lacks."""
    name = _encoder_name(job.audit.settings, job.reviews.texts)
    load = partial(sentence_vectors, job.runtime.find(name))
    model = cache(lambda: warm.kept("sentences", load.args, load))
    reports = iter([progress])  # The first texts are nearly all.

    def embed(texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in texts if text not in job.sentences]:
            read = job.runtime.cache.by_text(
                load,
                lambda *chunk: model()(*chunk),
                pd.Series(new, dtype="str"),
                _PASSAGES_PER_CHUNK,
                next(reports, no_progress),
            )
            job.sentences.update(zip(new, read["vectors"], strict=True))
        return np.array([job.sentences[text] for text in texts], np.float32)

    return embed


def quote_judge(job: Job) -> Judge | None:
    """The audit's judge, to confirm quotes. It is loaded only for what the cache lacks."""
    runtime, languages = job.runtime, sampled_languages(job.reviews.texts)
    checkpoint = find_local_judge(runtime, job.audit.settings, languages)
    return model_reader(runtime, checkpoint).read if checkpoint else None


def _described(description: str, examples: Sequence[str], kind: str) -> Theme:
    if not (name := stored.tidy_name(description)):
        raise StarlintError("The description is empty. Describe the theme in a few words.")
    if kind not in KINDS:
        raise StarlintError(f"A theme's kind is complaint or praise, not {kind!r}.")
    whole = masked(" ".join(description.split()))
    meaning = {"description": whole * (whole != name), "examples": list(map(masked, examples))}
    return Theme.new(kind, name, ADDED, **meaning)


def _known_themes(audit: AuditFolder, added: list[Theme]) -> tuple[list[Theme], bool]:
    """The themes to keep, and whether to look for more. A list that people worked on stays."""
    kept, current = stored.read_kept(audit).themes, stored.counted_themes(AuditFolder(audit.path))
    if not added and stored.theme_log(audit).empty:
        current = []
    given = {theme.key for theme in kept}
    current = [theme for theme in current if theme.origin != GIVEN or theme.key in given]
    known = {theme.key: theme for theme in (*kept, *added, *current)}
    return list(known.values()), not current


def _encoder_name(settings: Settings, texts: pd.Series) -> str:
    """An encoder in a folder is used here too, as its owner may have no way to fetch another."""
    if Path(settings.model).is_dir() and not settings.as_is:
        return settings.model
    if settings.model in THEME_ENCODERS:
        return THEME_ENCODERS[settings.model]
    return MULTILINGUAL_ENCODER if is_foreign(sampled_languages(texts)) else SENTENCE_ENCODER

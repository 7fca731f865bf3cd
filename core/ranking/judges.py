"""Chooses the judges for a file, and makes readers of them."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from starlint.core import settings as names
from starlint.core.errors import StarlintError
from starlint.core.models.catalogue import MODELS
from starlint.core.models.checkpoint import Checkpoint, ModelUnavailable, megabytes_to_download
from starlint.core.models.endpoint import EndpointJudge
from starlint.core.models.inference import (
    follows_instructions,
    infers,
    local_leans,
    second_leans,
    server_leans,
)
from starlint.core.models.languages import ENGLISH, is_foreign, reads
from starlint.core.models.protocols import TextFunction
from starlint.core.models.runtime import Runtime
from starlint.core.progress import no_progress
from starlint.core.settings import Settings

from .head import ROUND
from .readers import FunctionReader, as_reader
from .trial import require_passing, tried_model

# A language's models are downloaded if this share of the reviews needs them.
_LEAST_SHARE = 0.03
# Processor seconds for a thousand tokens: a guess that limits what is sent to a server.
_SERVER_COST = 2.0
# A server is slow, and a job is cancelled or resumed between chunks.
_TEXTS_PER_SERVER_CHUNK = 16
# The opening and the ending each count as much as the whole review.
_EDGES = 2


def judge_names(settings: Settings, languages: pd.Series) -> dict[str, str]:
    """The models that will judge reviews in these languages, by their column in `opinions`."""
    english, chosen = (languages == ENGLISH).mean(), {}
    if settings.judge != names.AUTOMATIC:
        chosen["judge"] = settings.judge
    else:
        if english >= _LEAST_SHARE:
            chosen["judge"] = settings.budget.judge
            if settings.budget.small_judge:
                chosen["small_judge"] = settings.budget.small_judge
        unreadable = 1 - reads(settings.budget.judge, languages).mean()
        if unreadable >= _LEAST_SHARE or is_foreign(languages):
            chosen["multilingual"] = names.MULTILINGUAL_JUDGE
    for_star_model = (reads(names.STAR_MODEL, languages) & (languages != ENGLISH)).mean()
    is_needed = "multilingual" in chosen and for_star_model >= _LEAST_SHARE
    if is_needed or settings.star_model != names.STAR_MODEL:
        chosen["pretrained"] = settings.star_model
    return chosen


def find_judges(
    runtime: Runtime, settings: Settings, languages: pd.Series
) -> dict[str, FunctionReader]:
    """The readers of `judge_names`. The star model stands in for defaults that can't be had."""
    judges: dict[str, FunctionReader] = {}
    failures: dict[str, ModelUnavailable] = {}
    for role, name in judge_names(settings, languages).items():
        try:
            judges[role] = _named_reader(runtime, name, languages)
        except ModelUnavailable as error:
            if name == settings.judge or name == settings.star_model != names.STAR_MODEL:
                raise
            failures[role] = error
            runtime.notes.append(f"{name} could not be downloaded, so the ranking is weaker.")
    for_english = judges.keys() & {"judge", "small_judge"}
    is_uncovered = "multilingual" in failures or (failures and not for_english)
    if for_english and "multilingual" in judges:  # Each keeps to what it reads best.
        for role in for_english:
            judges[role] = replace(judges[role], languages={ENGLISH})
        judges["multilingual"] = replace(judges["multilingual"], languages=_AllBut(ENGLISH))
        if "pretrained" in judges and settings.star_model == names.STAR_MODEL:
            foreign = (MODELS[names.STAR_MODEL].languages or frozenset()) - {ENGLISH}
            judges["pretrained"] = replace(judges["pretrained"], languages=foreign)
    elif is_uncovered and "pretrained" not in judges:
        try:
            judges["pretrained"] = model_reader(runtime, find_star_model(runtime, settings))
        except ModelUnavailable:
            if not judges:
                raise next(iter(failures.values())) from None
    return judges


def find_local_judge(
    runtime: Runtime, settings: Settings, languages: pd.Series
) -> Checkpoint | None:
    """The judge for most of these `languages`, if it is a model that needs no download.

    A classifier is left out, as only a sample of rated reviews can tell which way its classes run.
    """
    if settings.server or settings.judge.startswith(names.OWN_READER):
        return None
    chosen = judge_names(settings, languages)
    name = chosen.get("multilingual") if is_foreign(languages) else chosen.get("small_judge")
    name = name or chosen.get("judge")
    if not name or megabytes_to_download(name):
        return None
    try:
        checkpoint = runtime.find(name)
    except ModelUnavailable:
        return None
    return checkpoint if follows_instructions(checkpoint) or infers(checkpoint) else None


def find_star_model(runtime: Runtime, settings: Settings) -> Checkpoint:
    """The classifier to use where none is tuned: the user's own, or else the star model."""
    name = settings.model if settings.as_is else settings.star_model
    try:
        return runtime.find(name)
    except ModelUnavailable as error:
        if name != names.STAR_MODEL:
            raise
        try:
            stand_in = runtime.find(names.STAR_MODEL_STAND_IN)
        except ModelUnavailable:
            raise error from None
    runtime.notes.append(
        f"The star model {name} could not be downloaded, so {stand_in.name} was used in its "
        "place. It reads English only."
    )
    return stand_in


def model_reader(runtime: Runtime, checkpoint: Checkpoint) -> FunctionReader:
    """A reader of the `checkpoint`, whose answers go through the `runtime`'s cache."""
    reader = _cached_reader(runtime, partial(local_leans, checkpoint), ROUND)
    if follows_instructions(checkpoint) or infers(checkpoint):
        second = _cached_reader(runtime, partial(second_leans, checkpoint), ROUND)
        weight = _EDGES if infers(checkpoint) else 1
        reader = replace(reader, second=replace(second, weight=weight))
    return replace(reader, languages=checkpoint.facts.languages, cost=checkpoint.facts.cost)


def _named_reader(runtime: Runtime, name: str, languages: pd.Series) -> FunctionReader:
    if name.startswith(names.OWN_READER):
        if runtime.own_reader is None:
            raise StarlintError(
                "This audit's judge is a reader in a Python program. Run that program again, or "
                "run the audit with another judge."
            )
        return as_reader(runtime.own_reader)
    if "://" in name:
        return _server_reader(runtime, name, languages)
    reader = model_reader(runtime, checkpoint := runtime.find(name))
    if checkpoint.facts.name in MODELS:
        return reader
    return tried_model(checkpoint, reader, languages, runtime.cache)


def _server_reader(runtime: Runtime, address: str, languages: pd.Series) -> FunctionReader:
    """The judge at `URL` or `URL#MODEL`."""
    url, _, model = address.partition("#")
    judge = EndpointJudge(url, model or None)
    require_passing(address, FunctionReader(judge.read), languages)
    runtime.notes.append(f"Reviews were sent to the judge at {url}.")
    if not judge.is_repeatable:
        runtime.notes.append("That judge refuses temperature 0, so its answers may vary.")
    # The key stays on this machine, so a cluster is not asked.
    load, here = partial(server_leans, judge), replace(runtime, cluster=None)
    return replace(_cached_reader(here, load, _TEXTS_PER_SERVER_CHUNK), cost=_SERVER_COST)


def _cached_reader(runtime: Runtime, load: partial[TextFunction], chunk: int) -> FunctionReader:
    """It loads its model once, and only for texts that are not in the cache."""
    model = cache(load)

    def read(texts: list[str]) -> np.ndarray:
        if runtime.cluster:  # Smaller shards, so that a round keeps several workers busy.
            return runtime.read_texts(load, pd.Series(texts), chunk // 4, no_progress)["leans"]
        return runtime.cache.by_text(
            load, lambda *piece: model()(*piece), pd.Series(texts), chunk, no_progress
        )["leans"]

    return FunctionReader(read)


@dataclass(frozen=True)
class _AllBut:
    language: str

    def __contains__(self, language: object) -> bool:
        return language != self.language

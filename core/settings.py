"""What a user chooses for an audit, and what each effort spends."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    Strict,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from starlint.core.errors import StarlintError

AUTOMATIC = "auto"
"""In place of an encoder's or a judge's name: a default one, by the reviews' languages."""
OWN_READER = "python:"
"""Begins the name of a judge that is an object in the caller's program."""
ENCODER = "intfloat/e5-small-v2"
LARGE_ENCODER = "intfloat/e5-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
THEME_ENCODERS = {
    ENCODER: SENTENCE_ENCODER,
    LARGE_ENCODER: SENTENCE_ENCODER,
    MULTILINGUAL_ENCODER: MULTILINGUAL_ENCODER,
}
"""What finds the themes, beside each default encoder."""
STAR_MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
STAR_MODEL_STAND_IN = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
JUDGE = INSTRUCTION_MODEL = "google/flan-t5-base"
LARGE_JUDGE = "google/flan-t5-large"
MULTILINGUAL_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
# An address is stored with the audit, so it may hold no key.
_ADDRESS = r"https?://[^\s@?#]+(?:#\S+)?"


@dataclass(frozen=True)
class Effort:
    """What an audit at one effort spends, and on which models."""

    description: str
    judge_seconds: float
    """The most processor time that a judge gets for the suspects, by its own `cost`."""
    judge: str = JUDGE
    """The default judge of English reviews."""
    small_judge: str | None = None
    """Reads beside the default judge, and counts as much."""
    encoder: str = ENCODER
    """The default one for English reviews."""
    learning_tokens: int = 0
    """How much of the file the encoder learns from. Of the rest it first reads the suspects."""
    training_tokens: int = 0
    """How much the tuning reads, over all epochs. Without any, nothing is tuned."""
    tuned_layers: int | None = 3
    """How many top layers are tuned; None for all."""
    attacked_tokens: int = 40_000
    """The total length of the held-out reviews that are attacked."""
    theme_tokens: int = 150_000
    """How much of the complaints the sentence encoder reads. A word model sorts the rest."""


EFFORTS = {
    "quick": Effort(
        "A queue only: cheap models read every review, and a judge reads their suspects.",
        judge_seconds=80,
        theme_tokens=45_000,
    ),
    "standard": Effort(
        "Fine-tunes a transformer, scores surprise, attacks it and draws the map.",
        judge_seconds=160,
        learning_tokens=350_000,
        training_tokens=120_000,
    ),
    "thorough": Effort(
        "Tunes every layer of a larger model, and adds a larger judge. For a GPU or a night.",
        judge_seconds=16_000,
        judge=LARGE_JUDGE,
        small_judge=JUDGE,
        encoder=LARGE_ENCODER,
        learning_tokens=13_000_000,
        training_tokens=5_000_000,
        tuned_layers=None,
        attacked_tokens=200_000,
        theme_tokens=1_000_000,
    ),
}


def _known_effort(name: str) -> str:
    if name not in EFFORTS:
        raise ValueError(name)
    return name


def _plain_integer(number: object) -> object:
    """NumPy's integers would not go into JSON."""
    return int(number) if isinstance(number, Integral) else number


def _absolute_if_folder(name: str) -> str:
    """A later job on the audit may be started from another folder."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if name != AUTOMATIC and folder.is_dir() else name


_Whole = Annotated[int, Strict(), BeforeValidator(_plain_integer)]
_ModelName = Annotated[str, Field(pattern=r"\S"), AfterValidator(_absolute_if_folder)]
_LARGEST_SEED = 2**32 - 1
# By the type of pydantic's error or else by its field.
_PROBLEMS = {
    "int_type": "The {field} must be a whole number, not {given!r}.",
    "string_pattern_mismatch": "A model's name is empty. Give a name or a folder.",
    "effort": f"There is no effort {{given!r}}. Choose {', '.join(EFFORTS)}.",
    "seed": f"The seed must lie between 0 and {_LARGEST_SEED}, not {{given}}.",
    "layer": "Layers are counted from 1, so there is no layer {given}.",
}
_NO_NAME = "Give `{field}` as a name, not as {given!r}."


@pydantic.dataclasses.dataclass(frozen=True)
class Settings:
    """The effort and the models of an audit. A wrong value raises a `StarlintError`."""

    effort: Annotated[str, AfterValidator(_known_effort)] = "standard"
    model: _ModelName = AUTOMATIC
    star_model: _ModelName = STAR_MODEL
    layer: Annotated[_Whole, Field(ge=1)] | None = None
    """The layer, counted from 1, whose activations are scored and mapped. None is the last."""
    seed: Annotated[_Whole, Field(ge=0, le=_LARGEST_SEED)] = 0
    as_is: Annotated[bool, BeforeValidator(bool)] = False
    """Whether `model` is a classifier to audit as it is, rather than an encoder to fine-tune."""
    split: str | _Whole | None = None
    """The column that names each review's split, such as train or test."""
    judge: _ModelName = AUTOMATIC
    """A model's name or folder, or a server's address with `#MODEL` after it if it has several."""
    predictions: str | None = None
    """The export's column with the ratings that the user's own model predicts."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _explain(cls, given: Any, validate: Callable[[Any], Any], info: ValidationInfo) -> Any:
        try:
            return validate(given)
        except ValidationError as error:
            field, kind = str(info.field_name), error.errors()[0]["type"]
            problem = _PROBLEMS.get(kind) or _PROBLEMS.get(field, _NO_NAME)
            raise StarlintError(problem.format(field=field, given=given)) from None

    def __post_init__(self) -> None:
        if self.as_is and self.model == AUTOMATIC:
            raise StarlintError("To audit your own classifier as it is, name it as the model.")
        if "://" in self.judge and not re.fullmatch(_ADDRESS, self.judge):
            raise StarlintError(
                "A judge's address looks like http://localhost:11434/v1#MODEL, with no name, "
                "password or query in it. A key goes into the variable OPENAI_API_KEY."
            )

    @property
    def server(self) -> str | None:
        """The address that reviews are sent to, if the judge is a server."""
        return self.judge.partition("#")[0] if "://" in self.judge else None

    @property
    def budget(self) -> Effort:
        return EFFORTS[self.effort]

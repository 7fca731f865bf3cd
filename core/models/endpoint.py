"""Asks an OpenAI-compatible server, which the user names, what each review thinks."""

import math
import os
import re
from collections.abc import Sequence
from functools import cached_property
from http import HTTPStatus
from typing import Any

import numpy as np
import openai

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, unwatched

from .prompt import chat_messages, lean_of_answer

KEY_VARIABLE = "OPENAI_API_KEY"
_RETRIES, _TIMEOUT_SECONDS = 6, 120
# So many reviews in a row without a usable answer are the server's fault, not the reviews'.
_MOST_FAILURES = 10
_REFUSAL = re.compile(r"content.?(filter|policy|management)|moderat|safety|refus|flagged", re.I)
_LISTED_MODELS = 10


class EndpointJudge:
    """Sends reviews to `url`. The key is read from the environment, and stored nowhere.

    Without `model`, the server must have only one. Its own words are never repeated in an error,
    as some servers echo the key.
    """

    def __init__(self, url: str, model: str | None = None, allow_mixed: bool = True) -> None:
        self._url, self._named, self._allow_mixed = url, model, allow_mixed
        self._failures = 0
        self.rate_limits = 0
        """How often the server said to slow down. The client then waits and asks again."""
        self._client = openai.OpenAI(
            base_url=url,
            # Local servers want no key, but the client insists on one.
            api_key=os.environ.get(KEY_VARIABLE) or "none",
            max_retries=_RETRIES,
            timeout=_TIMEOUT_SECONDS,
            http_client=openai.DefaultHttpxClient(
                event_hooks={"response": [self._count]}, follow_redirects=False
            ),
        )

    @cached_property
    def model(self) -> str:
        if self._named:
            return self._named
        try:
            names = [model.id for model in self._client.with_options(max_retries=0).models.list()]
        except (openai.APIError, AttributeError, TypeError, ValueError):
            names = []  # A server for one model may list none, and take any name.
        if len(names) > 1:
            raise StarlintError(
                f"The server {self._url} has several models: {', '.join(names[:_LISTED_MODELS])}. "
                f"Name one after the address, as in {self._url}#{names[0]}"
            )
        return names[0] if names else "default"

    def read(self, texts: Sequence[str], progress: Progress = unwatched) -> np.ndarray:
        """Each text's lean, and NaN where the server refused it or named no side."""
        leans = np.empty(len(texts))
        for position, text in enumerate(texts):
            leans[position] = lean_of_answer(self._ask(text))
            self._failures = self._failures + 1 if math.isnan(leans[position]) else 0
            if self._failures >= _MOST_FAILURES:
                raise self._no_answer(f"nothing usable for {_MOST_FAILURES} reviews in a row")
            progress((position + 1) / len(texts))
        return leans

    def _ask(self, text: str) -> str:
        """The answer's text, which is empty if this one review was refused."""
        messages: Any = chat_messages(text, self._allow_mixed)
        try:
            reply = self._client.chat.completions.with_raw_response.create(
                model=self.model, messages=messages
            ).http_response.json()
        except openai.APIStatusError as error:
            if error.status_code == HTTPStatus.BAD_REQUEST or _REFUSAL.search(str(error.body)):
                return ""
            raise self._no_answer(type(error).__name__) from None
        except (openai.APIError, ValueError) as error:
            raise self._no_answer(type(error).__name__) from None
        match reply:
            case {"choices": [{"message": {"content": str(content)}}, *_]}:
                return content
            case {"choices": [{"message": {"content": list(parts)}}, *_]}:
                return " ".join(map(_text_of, parts))
            case {"choices": [_, *_]}:
                return ""
            case {"error": error} if _REFUSAL.search(str(error)):
                return ""
        raise self._no_answer("an error in place of a reply")

    def _no_answer(self, cause: str) -> StarlintError:
        return StarlintError(
            f"The server {self._url} gave no answer ({cause}). Check its address, the model's "
            f"name, your quota and {KEY_VARIABLE}, then resume."
        )

    def _count(self, response: Any) -> None:
        self.rate_limits += response.status_code == HTTPStatus.TOO_MANY_REQUESTS


def _text_of(part: object) -> str:
    match part:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
    return ""

"""Asks an OpenAI-compatible server, which the user names, what each review thinks."""

import math
import os
import re
from collections.abc import Sequence
from functools import cached_property
from http import HTTPStatus
from typing import Any

import numpy as np
import requests
from requests.adapters import HTTPAdapter, Retry

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress

from .prompt import chat_messages, lean_of_answer

KEY_VARIABLE = "OPENAI_API_KEY"
_TIMEOUT_SECONDS = 120
# A busy server is asked again after 0, 1, 2, 4 and more seconds, or after as long as it says.
_RETRY = Retry(
    total=6,
    connect=1,
    backoff_factor=0.5,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    allowed_methods=["POST"],
    raise_on_status=False,
)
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
        self._session = requests.Session()
        self._session.mount(url.rstrip("/"), HTTPAdapter(max_retries=_RETRY))
        if key := os.environ.get(KEY_VARIABLE):
            self._session.headers["Authorization"] = f"Bearer {key}"

    @cached_property
    def model(self) -> str:
        if self._named:
            return self._named
        try:
            names = [model["id"] for model in self._request("GET", "models").json()["data"]]
        except (KeyError, TypeError, ValueError):
            names = []  # A server for one model may list none, and take any name.
        if len(names) > 1:
            raise StarlintError(
                f"The server {self._url} has several models: {', '.join(names[:_LISTED_MODELS])}. "
                f"Name one after the address, as in {self._url}#{names[0]}"
            )
        return names[0] if names else "default"

    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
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
        question = {"model": self.model, "messages": chat_messages(text, self._allow_mixed)}
        response = self._request("POST", "chat/completions", question)
        if response.status_code != HTTPStatus.OK:
            if response.status_code == HTTPStatus.BAD_REQUEST or _REFUSAL.search(response.text):
                return ""
            raise self._no_answer(f"status {response.status_code}")
        try:
            reply = response.json()
        except ValueError:
            raise self._no_answer("its reply is not JSON") from None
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

    def _request(self, method: str, path: str, body: Any = None) -> requests.Response:
        """A redirect is not followed, as it would take the review to an address nobody named."""
        address = f"{self._url.rstrip('/')}/{path}"
        try:
            response = self._session.request(
                method, address, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False
            )
        except requests.RequestException as error:
            raise self._no_answer(type(error).__name__) from None
        tries = response.raw.retries.history
        self.rate_limits += sum(each.status == HTTPStatus.TOO_MANY_REQUESTS for each in tries)
        return response


def _text_of(part: object) -> str:
    match part:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
    return ""

"""Asks an OpenAI-compatible server, which the user names, what each review thinks."""

import math
import os
import re
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import requests
from requests.adapters import HTTPAdapter, Retry

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress

from .prompt import chat_messages, lean_of_answer

KEY_VARIABLE = "OPENAI_API_KEY"
_TIMEOUT_SECONDS = 120
# A server that asks for a longer wait has run out of quota, and the user should hear of it.
_LONGEST_WAIT_SECONDS = 120
# Enough for one word, however it is dressed.
_ANSWER_TOKENS = 32
# For a model that turns out to reason before it answers.
_REASONING_TOKENS = 4096
# So many reviews in a row without a usable answer are the server's fault, not the reviews'.
_MOST_FAILURES = 10
_LISTED_MODELS = 10
# Some servers give the present time as a model's date. Clocks differ by less than this.
_CLOCK_SECONDS = 120
# No server has a reason to refuse this text, so an error about it is about the request.
_HARMLESS = "The parcel arrived on Tuesday."
# Close calls, on which two models seldom agree throughout.
_CLOSE_CALLS = ("It does the job, I suppose.", "Pricey, but tasty.", "Not as bad as I feared.")
_INVALID = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_REFUSAL = re.compile(r"content.?(filter|policy|management)|moderat|safety|refus|flagged", re.I)
_NO_CREDIT = re.compile(r"balance|credit|quota|billing", re.I)


class _Retry(Retry):
    """Takes any `Retry-After`, and never repeats a request that the server may still work on."""

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            seconds = float(retry_after)
        except ValueError:
            seconds = 0
            with suppress(Exception):  # It is a date, or else says nothing.
                seconds = super().parse_retry_after(retry_after)
        if seconds > _LONGEST_WAIT_SECONDS:
            raise StarlintError(
                f"The server asks for a wait of {seconds:,.0f} seconds. Check your quota, and "
                "resume later."
            )
        return seconds if seconds > 0 else 0

    def increment(self, *arguments: Any, **options: Any) -> Any:
        if (error := options.get("error")) and isinstance(error.__cause__, TimeoutError):
            raise error
        return super().increment(*arguments, **options)


# A busy server is asked again after 0, 1, 2, 4 and more seconds, or after as long as it says.
_RETRY = _Retry(
    total=6,
    connect=1,
    read=1,
    backoff_factor=0.5,
    status_forcelist=(429, 500, 502, 503),
    allowed_methods=["POST"],
    raise_on_status=False,
)


@dataclass
class EndpointJudge:
    """Sends reviews to `url`. The key is read from the environment, and stored nowhere.

    Without `model`, the server must have only one. Its own words are never repeated in an error,
    as some servers echo the key. Making one asks the server a few questions without any review.
    """

    url: str
    model: str | None = None
    allow_mixed: bool = True
    fingerprint: list[Any] = field(init=False)
    """Changes with the model behind the name. Like the other fields, it is part of a cache key."""

    def __post_init__(self) -> None:
        self.rate_limits = 0
        """How often the server said to slow down. The client then waits and asks again."""
        self._failures, self._tokens = 0, _ANSWER_TOKENS
        self._rejected: set[str] = set()
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        self._session.auth = _with_key  # Without it, a password in ~/.netrc would be sent.
        # An empty proxy overrides the environment's and the system's.
        self._proxies = dict.fromkeys(("http", "https", "all"), "") if _is_local(self.url) else {}
        listed = self._listed_models()
        self.model = self.model or self._only_model(list(listed))
        reply = self._agree_on_request()
        self.fingerprint = [
            listed.get(self.model),
            [reply.get(name) for name in ("model", "system_fingerprint")],
            sorted(self._rejected),
            [self._lean(text) for text in _CLOSE_CALLS if self.is_repeatable],
        ]

    @property
    def is_repeatable(self) -> bool:
        """Whether the server answers at temperature 0."""
        return "temperature" not in self._rejected

    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        """Each text's lean, and NaN where the server refused it or named no side."""
        leans = np.empty(len(texts))
        for position, text in enumerate(texts):
            leans[position] = self._lean(text)
            self._failures = self._failures + 1 if math.isnan(leans[position]) else 0
            if self._failures >= _MOST_FAILURES:
                raise self._no_answer(f"nothing usable for {_MOST_FAILURES} reviews in a row")
            progress((position + 1) / len(texts))
        return leans

    def _listed_models(self) -> dict[str, dict[str, Any]]:
        """What the server says of each model. One with a single model may list none."""
        try:
            listed = self._request("GET", "models").json()["data"]
            return {model["id"]: _lasting_facts(model) for model in listed}
        except (KeyError, TypeError, ValueError):
            return {}

    def _only_model(self, names: list[str]) -> str:
        if len(names) > 1:
            raise StarlintError(
                f"The server {self.url} has several models: {', '.join(names[:_LISTED_MODELS])}. "
                f"Name one after the address, as in {self.url}#{names[0]}"
            )
        return names[0] if names else "default"

    def _agree_on_request(self) -> dict[str, Any]:
        """Does without each part of the request that the server rejects, and returns its reply."""
        while not (reply := _reply_of(response := self._post(_HARMLESS))):
            left = [name for name in ("max_tokens", "temperature") if name not in self._rejected]
            # Servers name a parameter that they reject, and have many words for the system role.
            part = next((name for name in left if name in response.text), "system")
            is_about_request = response.status_code in _INVALID or part in response.text.lower()
            if part in self._rejected or not is_about_request:
                raise self._failure(response)
            self._rejected.add(part)
        return reply

    def _lean(self, text: str) -> float:
        if not (reply := self._reply_about(text)):
            return math.nan
        answer, is_cut = _answer_of(reply)
        if not is_cut:
            return lean_of_answer(answer)
        # What was cut short may be reasoning, unless it opens with the answer.
        opening = re.match(r"[\s*\"']*\w+[*\"']*\s*(?:[\n.,:;!(-]|$)", answer)
        lean = lean_of_answer(opening[0] if opening else "")
        if math.isnan(lean) and self._tokens < _REASONING_TOKENS:
            self._tokens = _REASONING_TOKENS
            return self._lean(text)
        return lean

    def _reply_about(self, text: str) -> dict[str, Any] | None:
        """None if this one text is refused: twice, while the server answers a harmless one."""
        if reply := _reply_of(response := self._post(text)):
            return reply
        if _may_be_refusal(response):
            if not _reply_of(control := self._post(_HARMLESS)):
                raise self._failure(control)
            if (reply := _reply_of(response := self._post(text))) or _may_be_refusal(response):
                return reply
        raise self._failure(response)

    def _post(self, text: str) -> requests.Response:
        messages = chat_messages(text, self.allow_mixed, "system" not in self._rejected)
        limit = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
        body = {"model": self.model, "messages": messages, limit: self._tokens}
        sampling = {"temperature": 0} if self.is_repeatable else {}
        return self._request("POST", "chat/completions", body | sampling)

    def _request(self, method: str, path: str, body: Any = None) -> requests.Response:
        """A redirect is not followed, as it would take the review to an address nobody named."""
        try:
            response = self._session.request(
                method,
                f"{self.url.rstrip('/')}/{path}",
                json=body,
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
                proxies=dict(self._proxies),
            )
        except requests.RequestException as error:
            raise self._no_answer(type(error).__name__) from None
        tries = response.raw.retries.history
        self.rate_limits += sum(each.status == HTTPStatus.TOO_MANY_REQUESTS for each in tries)
        return response

    def _failure(self, response: requests.Response) -> StarlintError:
        is_ok = response.status_code == HTTPStatus.OK
        cause = "something else in place of a reply" if is_ok else f"status {response.status_code}"
        is_unpaid = _NO_CREDIT.search(response.text)
        return self._no_answer(f"{cause}, about your balance or quota" if is_unpaid else cause)

    def _no_answer(self, cause: str) -> StarlintError:
        return StarlintError(
            f"The server {self.url} gave no answer ({cause}). Check its address, the model's "
            f"name, your quota and {KEY_VARIABLE}, then resume."
        )


def _with_key(request: requests.PreparedRequest) -> requests.PreparedRequest:
    if key := os.environ.get(KEY_VARIABLE, "").strip():
        request.headers["Authorization"] = f"Bearer {key}"
    return request


def _is_local(url: str) -> bool:
    """Whether the server is on this machine or a private network, where no proxy is needed."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    if host.rpartition(".")[2] == "localhost":
        return True
    try:
        return not any(ip_address(found[4][0]).is_global for found in socket.getaddrinfo(host, 0))
    except (OSError, ValueError):  # Behind a proxy, only the proxy may know a public name.
        return False


def _lasting_facts(model: dict[str, Any]) -> dict[str, Any]:
    """A listed model's file, size and date, without what differs from one request to the next."""
    facts = {name: model.get(name) for name in ("root", "meta", "digest")}
    created = model.get("created")
    is_now = isinstance(created, int | float) and abs(time.time() - created) < _CLOCK_SECONDS
    return facts if is_now else facts | {"created": created}


def _reply_of(response: requests.Response) -> dict[str, Any] | None:
    with suppress(ValueError):
        match response.json():
            case {"choices": [_, *_]} as reply if response.status_code == HTTPStatus.OK:
                return dict(reply)
    return None


def _may_be_refusal(response: requests.Response) -> bool:
    if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return False
    return response.status_code in _INVALID or bool(_REFUSAL.search(response.text))


def _answer_of(reply: dict[str, Any]) -> tuple[str, bool]:
    """The answer's text, and whether the cap on tokens cut it short."""
    choice = reply["choices"][0]
    is_cut = isinstance(choice, dict) and choice.get("finish_reason") == "length"
    match choice:
        case {"message": {"content": str(content)}}:
            return content, is_cut
        case {"message": {"content": list(parts)}}:
            return " ".join(map(_text_of, parts)), is_cut
    return "", is_cut


def _text_of(part: object) -> str:
    match part:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
    return ""

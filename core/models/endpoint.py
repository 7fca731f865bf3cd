"""Asks the zero-shot question of an OpenAI-compatible endpoint that the user names."""

import math
import os
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import numpy as np
import openai

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, unwatched

from .prompt import prompt, side_of

KEY_VARIABLE = "OPENAI_API_KEY"
_RETRIES, _TIMEOUT_SECONDS = 6, 60


class EndpointJudge:
    """Sends reviews to `url`. The key is read from the environment, and stored nowhere."""

    def __init__(self, url: str, model: str) -> None:
        self._url, self._model = url, model
        self.rate_limits = 0
        """How often the server said to slow down. The client then waits and asks again."""
        self._client = openai.OpenAI(
            base_url=url,
            # Local servers want no key, but the client insists on one.
            api_key=os.environ.get(KEY_VARIABLE) or "none",
            max_retries=_RETRIES,
            timeout=_TIMEOUT_SECONDS,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [self._count]}),
        )

    def sides(self, texts: Sequence[str], progress: Progress = unwatched) -> np.ndarray:
        """1 for positive, 0 for negative, and NaN where the answer was neither."""
        sides = np.empty(len(texts))
        for position, text in enumerate(texts):
            sides[position] = self._ask(text)
            progress((position + 1) / len(texts))
        return sides

    def _ask(self, text: str) -> float:
        try:
            reply = self._client.chat.completions.create(
                model=self._model, messages=[{"role": "user", "content": prompt(text)}]
            )
        except openai.APIError as error:
            # The server's own words are left out, as some repeat the key.
            raise StarlintError(
                f"The endpoint {self._url} gave no answer ({type(error).__name__}). Check its "
                f"address, the model's name, your quota and {KEY_VARIABLE}, then resume."
            ) from None
        choices = getattr(reply, "choices", None)
        return side_of(choices[0].message.content or "") if choices else math.nan

    def _count(self, response: Any) -> None:
        self.rate_limits += response.status_code == HTTPStatus.TOO_MANY_REQUESTS

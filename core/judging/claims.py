"""Shares out a sample among people who read it at the same time."""

import threading
import time
from collections.abc import Hashable, Sequence

# A person claims the card on screen and the next few, which a browser shows without asking.
_CLAIMED = 5
_CLAIM_SECONDS = 600


class Claims:
    """Which reviews of one sample each person is about to read."""

    def __init__(self) -> None:
        self._claims: dict[Hashable, tuple[float, list[int]]] = {}
        self._lock = threading.Lock()

    def order_for(self, person: Hashable, unread: Sequence[int]) -> list[int]:
        """The unread reviews: this person's, the unclaimed, and last those that others claimed.

        Those come in reverse, so that a sample is finished even if someone has walked away.
        """
        with self._lock:
            now = time.monotonic()
            self._claims = {p: c for p, c in self._claims.items() if now - c[0] < _CLAIM_SECONDS}
            own = self._claims.pop(person, (now, []))[1]
            taken = {review for _, reviews in self._claims.values() for review in reviews}
            free = [review for review in unread if review not in taken]
            free.sort(key=lambda review: own.index(review) if review in own else len(own))
            self._claims[person] = (now, free[:_CLAIMED])
        return free + [review for review in reversed(unread) if review in taken]

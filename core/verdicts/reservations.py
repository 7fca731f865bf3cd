"""Shares out a sample among people who read it at the same time."""

import threading
import time
from collections.abc import Hashable, Sequence

# The card on screen and the next few, which a browser shows without asking.
_RESERVED_CARDS = 5
# Someone who has been silent this long has walked away.
_LAPSE_SECONDS = 600


class Reservations:
    """Which reviews of one sample each person is about to read."""

    def __init__(self) -> None:
        self._reserved: dict[Hashable, tuple[float, list[int]]] = {}
        self._lock = threading.Lock()

    def order_for(self, person: Hashable, unread: Sequence[int]) -> list[int]:
        """The unread reviews: this person's, the free ones, and last those reserved for others.

        Those come in reverse, so that a sample is finished even if someone has walked away.
        """
        with self._lock:
            now = time.monotonic()
            self._reserved = {
                who: held for who, held in self._reserved.items() if now - held[0] < _LAPSE_SECONDS
            }
            own = self._reserved.pop(person, (now, []))[1]
            taken = {review for _, reviews in self._reserved.values() for review in reviews}
            free = [review for review in unread if review not in taken]
            free.sort(key=lambda review: own.index(review) if review in own else len(own))
            self._reserved[person] = (now, free[:_RESERVED_CARDS])
        return free + [review for review in reversed(unread) if review in taken]

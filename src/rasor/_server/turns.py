"""Sharing a few cores among many requests: those that have had the least time go first."""

import threading
import time
from bisect import bisect
from dataclasses import dataclass, field

_TURN_SECONDS = 0.05
# Work that has not given way by then runs on, but loses its place. So nothing that it does can hold up the rest.
_OVERDUE_SECONDS = 1.0
# Between two of these, requests go in order of arrival, so that few long ones are half done and hold memory.
_RANK_SECONDS = (0.1, 1.0, 10.0)
_TURNS_A_ROUND = 4  # the oldest request gets one of them, so short requests cannot starve a long one either


class Abandoned(BaseException):
    """Not an Exception, which the reader of a file would take for damage."""


@dataclass(eq=False)
class Ticket:
    """One request's claim. Several threads may work for it."""

    arrived: float = field(default_factory=time.monotonic)
    served: float = 0.0
    is_table: bool = False
    turn_began: float | None = None
    abandoned: bool = False
    called: threading.Event = field(default_factory=threading.Event)
    pausing: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of_long_work(cls) -> "Ticket":
        """A table may come as many short requests, and each would otherwise count as new."""
        return cls(served=_RANK_SECONDS[1], is_table=True)

    @property
    def rank(self) -> tuple[int, bool]:
        """A single file that takes over a second must not fall behind every table that came before it."""
        return bisect(_RANK_SECONDS, self.served), self.is_table and self.served < _RANK_SECONDS[-1]

    @property
    def is_short(self) -> bool:
        return self.served < _RANK_SECONDS[1]


class Turns:
    def __init__(self, places: int) -> None:
        self._places, self._given = places, 0
        self._running: set[Ticket] = set()
        self._waiting: set[Ticket] = set()
        self._lock = threading.Lock()

    def take(self, ticket: Ticket) -> None:
        """Return when it is this ticket's turn: at once, if its last turn is not over."""
        with ticket.pausing:
            if ticket.turn_began is None or time.monotonic() - ticket.turn_began >= _TURN_SECONDS:
                self._queue(ticket)
                while not ticket.abandoned and not ticket.called.wait(_OVERDUE_SECONDS / 4):
                    with self._lock:
                        self._call_next()
            if ticket.abandoned:
                raise Abandoned

    def abandon(self, ticket: Ticket) -> None:
        ticket.abandoned = True
        ticket.called.set()

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            self._running.discard(ticket)
            self._waiting.discard(ticket)
            self._call_next()

    def _queue(self, ticket: Ticket) -> None:
        with self._lock:
            if ticket.turn_began is not None:
                ticket.served += time.monotonic() - ticket.turn_began
            ticket.called.clear()
            self._running.discard(ticket)
            self._waiting.add(ticket)
            self._call_next()

    def _call_next(self) -> None:
        now = time.monotonic()
        self._running = {each for each in self._running if now - (each.turn_began or now) < _OVERDUE_SECONDS}
        while self._waiting and len(self._running) < self._places:
            ticket = min(self._waiting, key=lambda each: (each.rank, each.arrived))
            # While long work has another core, the oldest gets its turns there.
            if not ticket.is_short or all(each.is_short for each in self._running):
                self._given += 1
                if not self._given % _TURNS_A_ROUND:
                    ticket = min(self._waiting, key=lambda each: each.arrived)
            self._waiting.remove(ticket)
            self._running.add(ticket)
            ticket.turn_began = now
            ticket.called.set()

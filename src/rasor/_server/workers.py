"""The threads that read for the server."""

import asyncio
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from typing import TypeVar

from rasor._cores import pause_hook, usable_cores
from rasor._reading.reader import Reader
from rasor._server.turns import Abandoned, Ticket, Turns

Result = TypeVar("Result")

_MOST_THREADS = 1024  # each request in the queue has one, asleep until its turn


class Workers:
    """A request gets all cores if it is alone, or only tables are beside it. Others get one each, for throughput."""

    def __init__(self, model: str | None, int8: bool, read_all: bool = False) -> None:
        cores = usable_cores()
        self._alone = Reader.load(model, int8=int8, read_all=read_all)
        self._crowded = Reader.load(model, int8=int8, threads=1, read_all=read_all) if cores > 1 else self._alone
        self._pool, self._turns = ThreadPoolExecutor(_MOST_THREADS), Turns(cores)
        self._unfinished: Counter[bool] = Counter()  # by whether they are tables; only the event loop changes it

    async def run(self, work: Callable[[Reader], Result], is_long: bool = False) -> Result:
        """Cancelling this ends the work where it next gives way, and returns only then."""
        ticket = Ticket.of_long_work() if is_long else Ticket()
        self._unfinished[is_long] += 1
        result = asyncio.wrap_future(self._pool.submit(Context().run, self._in_turns, work, ticket))
        try:
            await asyncio.wait([result])
            return result.result()
        except asyncio.CancelledError:
            self._turns.abandon(ticket)
            with suppress(Abandoned, Exception):
                await result
            raise
        finally:
            self._unfinished[is_long] -= 1

    def _in_turns(self, work: Callable[[Reader], Result], ticket: Ticket) -> Result:
        pause_hook.set(lambda: self._turns.take(ticket))
        try:
            self._turns.take(ticket)
            return work(self._reader(ticket))
        finally:
            self._turns.leave(ticket)

    def _reader(self, ticket: Ticket) -> Reader:
        rivals = self._unfinished[False] + (self._unfinished[True] if ticket.is_table else 0) - 1
        return self._crowded if rivals else self._alone

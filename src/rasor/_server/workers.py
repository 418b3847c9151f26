"""The threads that read for the server."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rasor._reading.reader import Reader
from rasor._runtime.cores import usable_cores

Result = TypeVar("Result")


class Workers:
    """A lone request gets all cores, for latency. Several get a core each, for throughput."""

    def __init__(self, model: str | None, int8: bool) -> None:
        cores = usable_cores()
        self._alone = Reader.load(model, int8=int8)
        self._crowded = Reader.load(model, int8=int8, threads=1) if cores > 1 else self._alone
        self._pool = ThreadPoolExecutor(max(cores, 2))  # with one, a long file would hold up every other request
        self._unfinished = 0  # only the event loop changes it

    async def run(self, work: Callable[[Reader], Result]) -> Result:
        self._unfinished += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(lambda: work(self._reader())))
        finally:
            self._unfinished -= 1

    def _reader(self) -> Reader:
        return self._alone if self._unfinished == 1 else self._crowded

"""Ray gives a dead worker's batch to its successor for ever. This remembers which work has already killed one."""

from collections import Counter
from collections.abc import Hashable

import ray


@ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)
class _Ledger:
    def __init__(self) -> None:
        self._unfinished: Counter[Hashable] = Counter()

    def begin(self, key: Hashable) -> int:
        self._unfinished[key] += 1
        return self._unfinished[key] - 1

    def end(self, key: Hashable) -> None:
        self._unfinished.pop(key, None)


class SharedAttempts:
    """Ray restarts a worker under its old id, which tells a retry from another worker's batch of the same rows."""

    def __init__(self) -> None:
        self._ledger = _Ledger.remote()  # type: ignore[attr-defined]

    def begin(self, key: Hashable) -> int:
        return ray.get(self._ledger.begin.remote((ray.get_runtime_context().get_actor_id(), key)))

    def end(self, key: Hashable) -> None:
        ray.get(self._ledger.end.remote((ray.get_runtime_context().get_actor_id(), key)))

"""How many cores this process may keep busy, and where the server shares them out."""

import math
import os
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path, PurePosixPath

# Called before each batch that a model reads. The server sets it, to make a request wait its turn or to end it.
pause_hook: ContextVar[Callable[[], None]] = ContextVar("pause_hook", default=lambda: None)

_shares: list[int] = []


def keep_to_cores(share: int) -> None:
    """For a process that a scheduler gave a share of its machine, and nothing holds to it."""
    _shares[:] = [share]
    os.environ["RAYON_NUM_THREADS"] = str(share)  # the tokenizers' pool


def usable_cores(root: Path = Path("/")) -> int:
    """A container sees all its host's cores, but threads beyond its CPU quota are paused and hold up the others."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([visible, *_shares, *(math.ceil(quota) for quota in map(_quota, _control_groups(root)) if quota)])


def usable_memory(root: Path = Path("/")) -> int:
    """The bytes that are free, within a container's limit."""
    import psutil

    limits = [_text(group / "memory.max") for group in _control_groups(root)]
    limits.append(_text(root / "sys/fs/cgroup/memory/memory.limit_in_bytes"))  # version 1
    return min([psutil.virtual_memory().available, *(int(each) for each in limits if each.strip().isdigit())])


def _control_groups(root: Path) -> Iterator[Path]:
    """The process's groups and their parents, whose quotas hold too. A container often mounts its own as the top."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):  # version 2 names none
            group = PurePosixPath(name.lstrip("/"))
            for mount in {controllers, controllers and "cpu"}:
                yield from (root / "sys/fs/cgroup" / mount / each for each in (group, *group.parents))


def _quota(group: Path) -> float | None:
    """In cores. With no limit, version 2 writes `max` and version 1 writes -1."""
    files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    match " ".join(_text(group / name) for name in files).split():
        case [allowed, period] if allowed.isdigit():
            return int(allowed) / int(period)
    return None


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""

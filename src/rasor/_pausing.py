"""Places in long work where whoever started it may pause it or end it. Only the server does."""

from collections.abc import Callable
from contextvars import ContextVar

pause_hook: ContextVar[Callable[[], None]] = ContextVar("pause_hook", default=lambda: None)


def give_way() -> None:
    """Cheap enough to call for every page, row or passage. It may wait, and it may raise."""
    pause_hook.get()()

"""Surviving a fork with objects that own threads."""

import ctypes
import os
from collections.abc import Callable


def after_fork(reset: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def abandon(inherited: object) -> None:
    """A fork copies no threads, and freeing an ONNX Runtime session waits for its threads. So it is never freed."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))

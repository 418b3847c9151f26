"""Results that serve programs written for lists and dicts, and those written for sklearn-crfsuite's arrays."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np


class Predictions(list):
    """A list with an item for each sequence. It also compares and joins as an array of objects does."""

    def __eq__(self, other: object) -> Any:
        return _Comparison.of(list(self) == other, self, other) if isinstance(other, list) else NotImplemented

    def __array_function__(self, function: Callable, _: Any, arguments: tuple, options: dict[str, Any]) -> Any:
        # `cross_val_predict` joins its folds this way, and NumPy refuses rows of unequal length.
        if function is np.concatenate and len({len(row) for part in arguments[0] for row in part}) > 1:
            return np.fromiter((row for part in arguments[0] for row in part), object)
        return function(*_plain(arguments), **{name: _plain(value) for name, value in options.items()})

    def __reduce__(self) -> tuple[type, tuple[list]]:
        return Predictions, (list(self),)

    def tolist(self) -> list:
        return list(self)


def _plain(value: Any) -> Any:
    if isinstance(value, Predictions):
        return list(value)
    return type(value)(map(_plain, value)) if type(value) in (list, tuple) else value


class _Comparison(int):
    """True if two lists are equal. Its `all`, `mean` and so on are those of NumPy's comparison of their items."""

    _sides: tuple[list, list]

    @classmethod
    def of(cls, equal: bool, left: list, right: list) -> "_Comparison":
        comparison = cls(equal)
        comparison._sides = left, right
        return comparison

    def __repr__(self) -> str:
        return repr(bool(self))

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return bool, (int(self),)

    def __getattr__(self, name: str) -> Any:
        if name not in ("all", "any", "mean", "sum"):
            raise AttributeError(name)
        left, right = (np.array(side, dtype=object) for side in self._sides)
        return getattr(left == right, name)


class FixedWeights(dict):
    """A copy of a model's weights, which refuses a change that would seem to alter the model."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a model's weights cannot be changed here; dict(...) gives a copy that can")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict]]:
        return dict, (dict(self),)

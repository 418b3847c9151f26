"""Lets eli5 show a model's weights. eli5 is slow to import, so this waits until the user imports it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from wrapt import register_post_import_hook

from rasor._chain.schemes import split_label
from rasor._errors import RasorError

Top = int | tuple[int, int] | None  # the largest in size, or (positive, negative)


def register(estimator: type) -> None:
    register_post_import_hook(lambda module: module.explain_weights.register(estimator, _explain), "eli5.explain")


def _explain(
    crf: Any,
    top: Top = 20,
    target_names: Sequence[str] | dict[str, str] | None = None,
    targets: Sequence[str] | None = None,
    feature_re: str | None = None,
    feature_filter: Callable[[str], bool] | None = None,
) -> Any:
    from eli5.base import Explanation, TargetExplanation, TransitionFeatureWeights

    model = crf._fitted()
    named = (
        target_names if isinstance(target_names, dict) else dict(zip(model.labels, target_names or (), strict=False))
    )
    labels = {named.get(label, label): label for label in model.labels}
    shown = list(targets or sorted(labels, key=lambda name: (split_label(labels[name])[1], labels[name])))
    if unknown := [name for name in shown if name not in labels]:
        raise RasorError(f"{unknown[0]!r} is not a label of this model: use one of {list(labels)!r:.200}")
    weights: dict[str, list[tuple[str, float]]] = {label: [] for label in model.labels}
    for (attribute, label), weight in model.state_features().items():
        if re.search(feature_re or "", attribute) and (not feature_filter or feature_filter(attribute)):
            weights[label].append((attribute, weight))
    numbers = [model.labels.index(labels[name]) for name in shown]
    return Explanation(
        estimator=repr(crf),
        method="CRF",
        targets=[TargetExplanation(name, feature_weights=_largest(weights[labels[name]], top)) for name in shown],
        transition_features=TransitionFeatureWeights(shown, model.weights.transitions[np.ix_(numbers, numbers)]),
    )


def _largest(weights: list[tuple[str, float]], top: Top) -> Any:
    from eli5.base import FeatureWeight, FeatureWeights

    ranked = [FeatureWeight(*item) for item in sorted(weights, key=lambda item: -abs(item[1]))]
    positive, negative = ([each for each in ranked if (each.weight > 0) == sign] for sign in (True, False))
    if isinstance(top, tuple | list):
        shown = positive[: top[0]], negative[: top[1]]
    else:
        shown = (
            positive[: sum(each.weight > 0 for each in ranked[:top])],
            negative[: sum(each.weight < 0 for each in ranked[:top])],
        )
    return FeatureWeights(*shown, len(positive) - len(shown[0]), len(negative) - len(shown[1]))

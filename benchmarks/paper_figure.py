"""The paper's Figure 2: scores by the length of the predicted answer."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rasor._evaluation.breakdowns import LENGTHS, METRICS, by_predicted_length
from rasor._evaluation.outputs import shortened
from rasor._evaluation.pictures import BLUE, ORANGE, drawing
from rasor._outputs import Output

_LOOKS = ((BLUE, "o"), (ORANGE, "s"))
_LABELS = LENGTHS[1:]  # questions that a system left unanswered are not drawn
_BARS_APART = 0.08


def draw_by_length(systems: Mapping[str, np.ndarray], path: Path) -> None:
    """One system or two, each `[runs, questions, 3]`: exact match and F1 from 0 to 1, and the predicted length.

    A line joins the means over all of a system's runs. Each run has its own bar, since runs share their questions.
    """
    most_runs = max(map(len, systems.values()))
    asides = _BARS_APART * np.arange(len(systems) * most_runs).reshape(len(systems), most_runs)
    asides -= asides.mean()
    with drawing(Output(path, force=True)) as figure:
        figure.set_size_inches(10, 3.8)
        panels = figure.subplots(1, len(METRICS), gridspec_kw={"wspace": 0.2})
        for runs, own_asides, (colour, marker) in zip(systems.values(), asides, _LOOKS, strict=False):
            for run, aside in zip(runs, own_asides, strict=False):
                places, intervals = _by_length(run)
                for axes, (_, low, high) in zip(panels, intervals, strict=True):
                    axes.vlines(places + aside, low, high, color=colour, linewidth=1)
            places, intervals = _by_length(np.concatenate(runs))
            for axes, (mean, _, _) in zip(panels, intervals, strict=True):
                axes.plot(places + own_asides.mean(), mean, color=colour, marker=marker, markersize=4)
        for axes, name in zip(panels, METRICS.values(), strict=True):
            axes.set(xlabel="words in the predicted answer", ylabel=f"{name}, with each run's 95% interval")
            axes.set_xticks(range(len(_LABELS)), _LABELS)
            axes.set_ylim(0, 100)
            axes.grid(axis="y", alpha=0.3)
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(axes.lines, [shortened(name, 50) for name in systems], loc="lower left", frameon=False)


def _by_length(answers: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The places of the lengths that occur, and for each metric `[3, lengths]`: the mean and its interval."""
    groups = [group for group in by_predicted_length(answers[:, 2], answers[:, :2]) if group.label in _LABELS]
    places = np.array([_LABELS.index(group.label) for group in groups])
    return places, [np.array([getattr(group, key) for group in groups]).reshape(-1, 3).T for key in METRICS]

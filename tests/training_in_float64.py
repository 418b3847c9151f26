"""The `rasor` command, training in float64.

Two runs that add up the same gradients in another order then stay equal. In float32 they drift apart by a percent or
two within thirty steps, at a usual learning rate, and that would hide a real difference.
"""

import runpy

from rasor._training import run
from rasor._training.setup import set_up


def _widen_inputs(_, given):
    inputs, *others = given
    return {name: values.double() if values.is_floating_point() else values for name, values in inputs.items()}, *others


def set_up_in_float64(recipe):
    start = set_up(recipe)
    start.model.double().encoder.register_forward_pre_hook(_widen_inputs)
    return start


if __name__ == "__main__":
    run.set_up = set_up_in_float64
    runpy.run_module("rasor", run_name="__main__")

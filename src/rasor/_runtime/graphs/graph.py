"""A small ONNX writer. Modules describe themselves with it, so the graph holds exactly the operators that run fastest.

Every weight is stored under its PyTorch name, which lets any model folder load back for further training.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from rasor._errors import RasorError
from rasor._runtime.config import Precision
from rasor._runtime.graphs.quantise import quantise_rows

Operand = str | int | float | Sequence[int] | np.ndarray  # a str names a value of the graph; the rest are constants

FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64
INT8, UINT8 = TensorProto.INT8, TensorProto.UINT8
OPSET = 18

_INT8_ROWS, _INT8_COLUMNS, _SCALES = ":int8", ":int8_transposed", ":scales"
_LEAST_INT8_WEIGHTS, _LEAST_INT8_TABLE = 2**16, 2**20  # smaller ones would lose accuracy and save next to nothing
_MOST_BYTES = 2**31 - 2**24  # a protobuf message holds 2 GiB


class NamedGraph:
    """A weight, a linear layer or a table of embeddings is given by its name."""

    def __init__(self, weights: Mapping[str, np.ndarray], precision: Precision) -> None:
        self.precision = precision
        self.single_window = precision == "int8"  # such a graph is never given a batch, so it needs no padding mask
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._numbers = itertools.count()
        self._inputs: list[onnx.ValueInfoProto] = []
        self._stored: dict[str, onnx.TensorProto] = {}
        self._shown: dict[str, tuple[str, int, int]] = {}

    def input(self, name: str, kind: int, shape: Sequence[str | int]) -> str:
        shape = [1 if size == "batch" and self.single_window else size for size in shape]
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def show(self, name: str, values: str, rank: int) -> None:
        """Make an inner value an output too, for `rasor explain`."""
        self._shown[name] = values, FLOAT, rank

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, outputs: int, *operands: Operand, **attributes: Any) -> list[str]:
        """An operator with several outputs. `kind` may start with a domain, as in `com.microsoft.Attention`."""
        domain, _, kind = kind.rpartition(".")
        inputs = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        number = next(self._numbers)
        names = [f"{kind}_{number}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(kind, inputs, names, name=names[0], domain=domain, **attributes))
        return names

    def name_of(self, part: Any) -> str:
        return part

    def has(self, name: str) -> bool:
        return name in self._weights

    def weight(self, tensor: Any) -> str:
        name = self.name_of(tensor)
        values = self._weights[name]
        if self.precision == "float32" or values.ndim < 2:
            return self._store(name, values)
        return self.op("Cast", self._store(name, values.astype(np.float16)), to=FLOAT)

    def linear(
        self, values: str, layer: Any, with_bias: bool = True, even_small: bool = False, of_constant: bool = False
    ) -> str:
        name, bias = (f"{self.name_of(layer)}.{kind}" for kind in ("weight", "bias"))
        bias = self.weight(bias) if with_bias and self.has(bias) else ""
        if self.precision == "int8" and (even_small or self._weights[name].size >= _LEAST_INT8_WEIGHTS):
            weights, scales = quantise_rows(self._weights[name], for_products=True)
            stored = self._store(name + _INT8_COLUMNS, weights.T), self._store(name + _SCALES, scales)
            if of_constant:  # ONNX Runtime works out only standard operators in advance
                product = self.op("MatMul", values, self.op("Cast", stored[0], to=FLOAT))
                return self.op("Add", self.op("Mul", product, stored[1]), bias or 0.0)
            return self.op("com.microsoft.DynamicQuantizeMatMul", values, *stored, "", bias)
        product = self.op("MatMul", values, self.op("Transpose", self.weight(name)))
        return self.op("Add", product, bias) if bias else product

    def embed(self, ids: str, table: Any) -> str:
        name = f"{self.name_of(table)}.weight"
        if self.precision != "int8" or self._weights[name].size < _LEAST_INT8_TABLE:
            return self.op("Gather", self.weight(name), ids)
        weights, scales = quantise_rows(self._weights[name], for_products=False)
        rows = self.op("Cast", self.op("Gather", self._store(name + _INT8_ROWS, weights), ids), to=FLOAT)
        return self.op("Mul", rows, self.op("Gather", self._store(name + _SCALES, scales[:, None]), ids))

    def attention(self, queries_keys_values: str, lengths: str, heads: int) -> str:
        parts = self.ops("Split", 3, queries_keys_values, axis=2, num_outputs=3)
        mask = () if self.single_window else ("", lengths)
        return self.op("com.microsoft.MultiHeadAttention", *parts, *mask, num_heads=heads)

    def scan(self, step: Callable[..., Sequence[str]], states: Sequence[str], sequences: Sequence[str]) -> str:
        """Runs `step(*states, *items)` along the sequences' first axis. It returns the new states, then one output."""
        outer, self._nodes = self._nodes, []
        arguments = [f"step_{next(self._numbers)}" for _ in (*states, *sequences)]
        results = step(*arguments)
        given, made = (
            [helper.make_tensor_value_info(name, FLOAT, None) for name in names] for names in (arguments, results)
        )
        body, self._nodes = helper.make_graph(self._nodes, "step", given, made), outer
        return self.ops("Scan", len(results), *states, *sequences, body=body, num_scan_inputs=len(sequences))[-1]

    def zero_for_each(self, batch: str) -> str:
        return self.op("ConstantOfShape", self.op("Shape", batch, end=1))

    def size(self, values: str, axis: int) -> str:
        return self.op("Gather", self.op("Shape", values), axis)

    def steps(self, values: str) -> str:
        """0, 1, ... along the second axis of `values`."""
        return self.op("Range", 0, self.size(values, 1), 1)

    def mask(self, values: str, lengths: str) -> str:
        return self.op("Less", self.steps(values), self.op("Unsqueeze", lengths, [1]))

    def serialize(self, outputs: dict[str, tuple[str, int, int]]) -> bytes:
        """`outputs` maps each public name to a value, its type and its rank."""
        outputs = outputs | self._shown
        for name, values in self._weights.items():
            if name not in self._stored and name + _SCALES not in self._stored:  # unused, but training expects it
                self._store(name, values)
        if sum(tensor.ByteSize() for tensor in self._stored.values()) > _MOST_BYTES:
            raise RasorError(f"this model is over ONNX's limit of 2 GiB in {self.precision}; use int8")
        nodes = self._nodes + [helper.make_node("Identity", [value], [name]) for name, (value, *_) in outputs.items()]
        described = [
            helper.make_tensor_value_info(name, kind, [None] * rank) for name, (_, kind, rank) in outputs.items()
        ]
        graph = helper.make_graph(nodes, "rasor", self._inputs, described, list(self._stored.values()))
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9, producer_name="rasor").SerializeToString()

    def constant(self, value: Operand) -> str:
        array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else None)
        return self._store(f"constant_{len(self._stored)}", array)

    def _store(self, name: str, values: np.ndarray) -> str:
        self._stored[name] = numpy_helper.from_array(values, name)
        return name


def stored_weights(path: Path, names: Iterable[str]) -> dict[str, np.ndarray]:
    stored = {tensor.name: tensor for tensor in onnx.load(path, load_external_data=False).graph.initializer}

    def read(name: str) -> np.ndarray:
        return numpy_helper.to_array(stored[name]).astype(np.float32)

    def restored(name: str) -> np.ndarray:
        if name in stored:
            return read(name)
        rows = read(name + _INT8_ROWS) if name + _INT8_ROWS in stored else read(name + _INT8_COLUMNS).T
        return rows * read(name + _SCALES).reshape(-1, 1)

    return {name: restored(name) for name in names}

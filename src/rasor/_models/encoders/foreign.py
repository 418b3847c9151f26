"""Any other Hugging Face encoder, such as DeBERTa: transformers runs it, and PyTorch's exporter traces it."""

import copy
import logging
import warnings
from typing import Any

import onnx
import onnx.inliner
import torch
from torch import Tensor, nn

from rasor._errors import RasorError, first_line, require_extra
from rasor._models.encoded import Encoded, Targets, Tensors
from rasor._models.encoders.transformer import passage_rows
from rasor._models.export.graph import Graph
from rasor._models.parts import Encoder, EncoderConfig
from rasor._reading.span_graph import EncodedValues
from rasor._runtime.graphs.bert import emit_subword_inputs
from rasor._runtime.graphs.graph import INT64, OPSET


class ForeignConfig(EncoderConfig, tag="foreign", frozen=True):
    settings: dict[str, Any]  # the checkpoint's own config.json

    def build(self) -> Encoder:
        return ForeignEncoder(self)


class _States(nn.Module):
    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner
        self._has_segments = getattr(inner.config, "type_vocab_size", 0) > 1

    def forward(self, token_ids: Tensor, segment_ids: Tensor, attention_mask: Tensor) -> Tensor:
        segments = {"token_type_ids": segment_ids} if self._has_segments else {}
        return self.inner(input_ids=token_ids, attention_mask=attention_mask, **segments)[0]


class ForeignEncoder(Encoder):
    def __init__(self, config: ForeignConfig) -> None:
        super().__init__()
        require_extra("train", "transformers")
        from transformers import AutoConfig, AutoModel

        settings = AutoConfig.for_model(**config.settings)
        inner = AutoModel.from_config(settings, attn_implementation="eager", dtype=torch.float32)
        if hasattr(inner, "pooler"):
            inner.pooler = None
        inner.get_input_embeddings().requires_grad_(False)
        self.states = _States(inner)
        self.width = settings.hidden_size
        # Some architectures reserve their first two positions.
        self.longest = getattr(settings, "max_position_embeddings", 512) - 2

    def forward(self, inputs: Tensors, targets: Targets | None = None) -> Encoded:
        rows = passage_rows(inputs["token_ids"], inputs)
        states = self.states(inputs["token_ids"], inputs["segment_ids"], rows.real.long())
        return Encoded(states, rows.positions, rows.in_passage, states[:, 0])

    def emit(self, graph: Graph) -> EncodedValues:
        token_ids, segment_ids, rows = emit_subword_inputs(graph)
        traced = self._trace()
        given = (token_ids, segment_ids, graph.op("Cast", rows.real, to=INT64))
        names = {value.name: name for value, name in zip(traced.input, given, strict=True)} | {"": ""}
        weights = self.states.state_dict(keep_vars=True)
        constants = {tensor.name: tensor for tensor in traced.initializer}
        linears = {f"{name}.weight": part for name, part in self.states.named_modules() if isinstance(part, nn.Linear)}
        transposed: dict[str, str] = {}

        def value(name: str) -> str:
            if name not in names:
                if name in transposed:
                    names[name] = graph.op("Transpose", value(transposed[name]))
                elif name in weights:
                    names[name] = graph.weight(weights[name])
                else:
                    names[name] = graph.constant(onnx.numpy_helper.to_array(constants[name]))
            return names[name]

        for node in traced.node:
            if node.op_type == "Transpose" and node.input[0] in linears:
                transposed[node.output[0]] = node.input[0]
            elif node.op_type == "MatMul" and node.input[1] in transposed:  # a linear layer, which may become int8
                layer = linears[transposed[node.input[1]]]
                names[node.output[0]] = graph.linear(value(node.input[0]), layer, with_bias=False)
            else:
                attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
                outputs = graph.ops(node.op_type, len(node.output), *map(value, node.input), **attributes)
                names.update((theirs, ours) for theirs, ours in zip(node.output, outputs, strict=True) if theirs)
        states = names[traced.output[0].name]
        return EncodedValues(states, rows.positions, rows.in_passage, graph.op("Gather", states, 0, axis=1))

    def _trace(self) -> onnx.GraphProto:
        require_extra("train", "onnxscript")
        examples = tuple(torch.full((2, 9), fill) for fill in (5, 0, 1))
        free = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        try:
            with warnings.catch_warnings(action="ignore"):
                program = torch.onnx.export(
                    copy.deepcopy(self.states).cpu().eval(),
                    examples,
                    dynamic_shapes=(free,) * 3,
                    dynamo=True,
                    opset_version=OPSET,
                    optimize=False,  # folding would rename the weights
                    verbose=False,
                )
        except torch.onnx.OnnxExporterError as error:
            raise RasorError(
                f"cannot export this encoder to ONNX ({first_line(error)}); use a BERT-like one"
            ) from error
        assert program is not None
        return onnx.inliner.inline_local_functions(program.model_proto).graph

"""The folder of a model that answers questions."""

from rasor._reading.baselines.parsing import ParseSplitter
from rasor._reading.config import FORMAT_VERSION, ModelConfig
from rasor._reading.skimming import SCORES, Skimmer
from rasor._runtime.config import ParseInputs, Precision, WordInputs
from rasor._runtime.folder import Folder
from rasor._runtime.network import Network
from rasor._runtime.session import OnnxNetwork
from rasor._runtime.tokens import Splitter, SubwordSplitter, WordSplitter
from rasor._runtime.vector_tables import open_table
from rasor._runtime.word_vectors import WordVectors

SKIMMER = "skimmer.onnx"


class ModelFolder(Folder[ModelConfig]):
    config_type = ModelConfig
    newest_format = FORMAT_VERSION
    outputs = ("span_scores", "positions", "no_answer")

    def more_files(self) -> list[str]:
        return [SKIMMER] * (self.config.least_lift is not None)

    def skimmer(self, threads: int | None) -> Skimmer | None:
        if self.config.least_lift is None:
            return None
        return Skimmer(OnnxNetwork(self.path / SKIMMER, [SCORES], "int8", threads), self.config.least_lift)

    def splitter(self) -> Splitter:
        if isinstance(self.config.inputs, WordInputs):
            return WordSplitter(WordVectors(open_table(self.config.inputs)))
        if isinstance(self.config.inputs, ParseInputs):
            return ParseSplitter(self.config.inputs.name, self.config.inputs.version)
        return SubwordSplitter(self.tokenizer, self.config.inputs.layout)


def span_network(graph: bytes, precision: Precision) -> Network:
    """For a graph that is not yet in a folder."""
    return OnnxNetwork(graph, ModelFolder.outputs, precision)

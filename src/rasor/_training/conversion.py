"""The one-time conversion of a Hugging Face checkpoint, or of a float model, into a model folder."""

from pathlib import Path

import msgspec

from rasor._models.heads.endpoints import EndpointsConfig
from rasor._models.pretrained import load_checkpoint, model_from_checkpoint
from rasor._models.span_model import TorchNetwork
from rasor._progress import console
from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.decision import decide
from rasor._reading.folder import ModelFolder, write_folder
from rasor._reading.scorer import ModelScorer
from rasor._runtime.config import Precision, SubwordInputs
from rasor._runtime.tokens import SubwordSplitter
from rasor._training.setup import Trainable, load_trainable

# A checkpoint does not record whether it learned to abstain, so it is asked.
_PASSAGE = (
    "The town library opened in 1921 on Mill Street. It holds forty thousand books, and lends maps and sheet music "
    "as well. A reading room for children was added after the war."
)
_UNANSWERABLE = (
    "Who designed the bridge?",
    "When did the museum close?",
    "How many employees does the bank have?",
    "Which river flows through the capital?",
    "Why was the match cancelled?",
    "What year was the swimming pool built?",
)


def convert(source: str | ModelFolder, precision: Precision, path: Path) -> None:
    name = source if isinstance(source, str) else source.path.name
    console.print(f"converting {name} to {precision}; this is done once")
    loaded = _from_checkpoint(source) if isinstance(source, str) else load_trainable(source)
    config = msgspec.structs.replace(loaded.config, precision=precision)
    card = f"# {name}\n\nA {precision} copy made by rasor. The original's licence and model card apply.\n"
    write_folder(path, config, loaded.model.to_onnx(precision), loaded.splitter, card)


def _from_checkpoint(name: str) -> Trainable:
    checkpoint, tokenizer = load_checkpoint(name, with_answer_head=True)
    model = model_from_checkpoint(checkpoint, EndpointsConfig())
    model.objective.get_submodule("score").load_state_dict(checkpoint.qa_outputs.state_dict())
    splitter, longest = SubwordSplitter(tokenizer), model.encoder.longest
    window = min(384, longest)
    config = ModelConfig(
        inputs=SubwordInputs(longest, whole_words=False),
        network=msgspec.to_builtins(model.config),
        window_tokens=window,
        overlap_tokens=min(128, window // 2),
        max_question_tokens=min(64, window // 2),
        max_answer_words=30,
        abstention=Abstention(),
    )
    pairs = [(question, [_PASSAGE]) for question in _UNANSWERABLE]
    decisions = decide(ModelScorer(config, splitter, TorchNetwork(model)), pairs, Search(1, config.max_answer_words))
    if sum(decision.abstains for decision in decisions) < len(_UNANSWERABLE) - 1:
        config = msgspec.structs.replace(config, abstention=None)
    return Trainable(model, config, splitter)

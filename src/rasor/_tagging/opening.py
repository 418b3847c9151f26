"""Opens a saved tagger of either kind."""

from pathlib import Path

from rasor._errors import RasorError
from rasor._tagging.features import FeatureLabeller
from rasor._tagging.labeller import Labeller
from rasor.crf._saving import container, model_file


def has_encoder(path: Path) -> bool:
    return container.holds(path, container.WITH_ENCODER)


def holds_tagger(path: Path) -> bool:
    return has_encoder(path) or model_file.holds_model(path)


def open_labeller(path: Path) -> Labeller:
    if has_encoder(path):
        from rasor._tagging.encoder import EncoderLabeller  # ONNX Runtime is slow to import

        return EncoderLabeller.load(path)
    model, extras = model_file.load(path)
    if model.encoder.features is None:
        raise RasorError(f"{path} was trained on features made in Python: use it there, through CRF.load")
    return FeatureLabeller(model, extras)

"""Where the models that answer questions come from."""

from pathlib import Path

from rasor._reading.folder import ModelFolder
from rasor._runtime.catalogue import Catalogue
from rasor._runtime.conversions import Converter

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "fast"

READERS = Catalogue(BUNDLED, DEFAULT_MODEL, Converter("rasor._training.conversion", ModelFolder, "models-1"))
find_model = READERS.find

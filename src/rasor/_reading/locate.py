"""Where the models that answer questions come from."""

from functools import cache
from pathlib import Path

from rasor._errors import RasorError
from rasor._reading.by_language import ByLanguage
from rasor._reading.cascade import Blend, Cascade
from rasor._reading.folder import ModelFolder
from rasor._reading.scorer import ModelScorer, open_scorer
from rasor._runtime.catalogue import Catalogue, ModelName
from rasor._runtime.conversions import Converter
from rasor._runtime.hub import SAVED_LOGIN, HubAccess

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "fast"
FOREIGN_MODEL, FOREIGN_LANGUAGES = "languages", ("de", "fr", "es", "it", "nl", "pt")  # where no model is named

ACCURATE = "accurate"
SECOND_MODEL = "hf:deepset/tinyroberta-squad2@12b287c9df677e28b07f0a023850dba68c997dbf"
BLEND = Blend(first=0.7, second=0.3, forgiven=9.0, sure=0.75, hopeless=0.002, floor=12.0)  # see benchmarks/blend.py

_CONVERTER = Converter("rasor._training.conversion", "rasor._reading.conversion", ModelFolder, "models-2")
READERS = Catalogue(BUNDLED, DEFAULT_MODEL, _CONVERTER, composites=(ACCURATE,))
find_model = READERS.find

AnyScorer = ModelScorer | Cascade | ByLanguage


def load_scorer(
    name: ModelName,
    int8: bool = False,
    threads: int | None = None,
    use_cuda: bool = True,
    tokenizer: ModelName = None,
    access: HubAccess = SAVED_LOGIN,
    read_all: bool = False,
) -> AnyScorer:
    if not READERS.is_composite(name):
        scorer = open_scorer(READERS.find(name, int8, tokenizer, access), threads, use_cuda, read_all)
        foreign = cache(lambda: open_scorer(find_model(FOREIGN_MODEL), threads, use_cuda, read_all))
        return ByLanguage(scorer, FOREIGN_LANGUAGES, foreign) if name is None else scorer
    try:
        second = READERS.find(SECOND_MODEL, int8=True, access=access)
    except RasorError as error:
        raise RasorError(f"{ACCURATE} needs its second model, which {DEFAULT_MODEL} does not: {error}") from error
    first = open_scorer(find_model(DEFAULT_MODEL), threads, read_all=read_all)
    return Cascade(first, open_scorer(second, threads), BLEND)

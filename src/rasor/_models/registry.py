"""Every objective and encoder, one a line. They are named as text, so that a recipe is checked without torch."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Union

import msgspec

from rasor._errors import RasorError, first_line

if TYPE_CHECKING:
    from rasor._models.parts import EncoderConfig, ObjectiveConfig

# A recipe's name for the objective, and its config. `Config.method` stands in for `Config.new`.
OBJECTIVES = {
    "span": "heads.span:SpanConfig",
    "endpoints": "heads.endpoints:EndpointsConfig",
    "span-logistic": "baselines.span_logistic:SpanLogisticConfig",
    "membership": "baselines.membership:MembershipConfig",
    "bio-crf": "baselines.bio_crf:BioCrfConfig",
    "sequence-pointer": "baselines.pointers:PointerConfig.sequence",
    "boundary-pointer": "baselines.pointers:PointerConfig.boundary",
}
_WITH_THEIR_ENCODER = ["baselines.linear:CandidatesConfig"]  # objectives that no recipe can name

ENCODERS = [
    "encoders.recurrent:RecurrentConfig",
    "encoders.transformer:TransformerConfig",
    "encoders.foreign:ForeignConfig",
    "baselines.match_lstm:MatchLstmConfig",
    "baselines.linear:FeaturesConfig",
]


def new_objective(name: str, units: int, dropout: float) -> "ObjectiveConfig":
    config, method = _find(OBJECTIVES[name])
    return getattr(config, method or "new")(units, dropout)


def stored_objective(stored: Any) -> "ObjectiveConfig":
    return _read(stored, [*OBJECTIVES.values(), *_WITH_THEIR_ENCODER], "objective")


def stored_encoder(stored: Any) -> "EncoderConfig":
    return _read(stored, ENCODERS, "encoder")


def _read(stored: Any, entries: Iterable[str], part: str) -> Any:
    any_of_them: Any = Union[*(_find(entry)[0] for entry in entries)]
    try:
        return msgspec.convert(stored, any_of_them)
    except msgspec.ValidationError as error:
        raise RasorError(
            f"this rasor cannot build the model's {part} ({first_line(error)}); upgrade rasor, or copy the model again"
        ) from error


def _find(entry: str) -> tuple[type, str]:
    module, _, name = entry.partition(":")
    config, _, method = name.partition(".")
    return resolve_name(f"{__package__}.{module}:{config}"), method

"""The work behind the routes that find entities."""

from rasor._document.document import Document
from rasor._server.documents import TooLarge
from rasor._server.replies import Entities
from rasor._tagging.entities import entities_of
from rasor._tagging.labeller import Labeller

_MOST_CHARACTERS = 5_000_000


def tag(labeller: Labeller, document: Document, warnings: list[str]) -> Entities:
    if len(document.text) > _MOST_CHARACTERS:
        raise TooLarge(f"the text has more than {_MOST_CHARACTERS:,} characters; send it in parts")
    [entities] = entities_of(labeller, [document.text])
    return Entities(entities=entities, warnings=warnings)

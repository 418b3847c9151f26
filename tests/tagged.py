"""Small texts with people and places marked."""

import itertools
import re

PEOPLE = ["Mara", "Tom Keane", "Ann", "Ivo Marin"]
PLACES = ["Oslo", "Cape Town", "Lima"]
FRAMES = ["[PER:{0}]'s dog ran to [LOC:{1}].", "We met [PER:{0}] in [LOC:{1}].", "From [LOC:{1}], [PER:{0}] wrote."]


def pair(marked):
    """`[PER:Mara] ran` as `("Mara ran", [(0, 4, "PER")])`."""
    text, spans = "", []
    for plain, name, words in re.findall(r"([^\[]+)|\[(\w+):([^\]]+)\]", marked):
        spans += [(len(text), len(text) + len(words), name)] if name else []
        text += plain or words
    return text, spans


PAIRS = [pair(frame.format(*names)) for frame, *names in itertools.product(FRAMES, PEOPLE, PLACES)]


def spans_of(entities):
    return [(entity.start, entity.end, entity.type) for entity in entities]

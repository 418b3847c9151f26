"""Imported only by the process that workers are forked from. They share what it loads, and so start at once."""

import gc

import rasor._fields.workers
import rasor._formats.pdf  # noqa: F401
from rasor._text.language import language_of
from rasor._values.amounts import find_money

language_of("dieser Satz braucht den Erkenner")
find_money("3 million on 1 May 2031")
gc.freeze()  # or a collection would write to the shared pages

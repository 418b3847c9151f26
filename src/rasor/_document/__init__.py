"""A document, from its file to the passages and views that a model reads."""

"""Taggers of both kinds: raw text in, entities out. Tagging needs no extra."""

"""The table on disk: writing it, and updating one that a person has worked in."""

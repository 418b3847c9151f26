"""Data files of token sequences: one reader a format, then the choice of columns and the check of labels."""

"""Words and sentences, where they stand on a page, and files of text."""

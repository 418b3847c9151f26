"""What the raw parts of a file mean: its headings, paragraphs, forms and tables. It is decided here for all formats."""

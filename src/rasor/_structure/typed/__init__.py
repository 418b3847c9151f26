"""The structure of plain text and Markdown, found without changing the text."""

"""`rows` fields: a row for each item of a document's table or list."""

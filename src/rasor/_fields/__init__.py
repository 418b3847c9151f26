"""The same questions, asked of many documents, and the table that they fill."""

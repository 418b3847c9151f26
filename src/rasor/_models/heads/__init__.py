"""From states to a table of span scores."""

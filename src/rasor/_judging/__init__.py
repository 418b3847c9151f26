"""Whether a text says yes or no to a statement, or does not say, and which sentence decides it."""

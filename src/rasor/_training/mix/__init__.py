"""Training on several sources at once."""

"""Training the model that says yes, no or "not stated"."""

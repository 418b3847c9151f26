"""Which weights a model has, and how they are learned."""

"""Making a model smaller, or teaching it from a larger one."""

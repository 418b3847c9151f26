"""The inputs of the paper's logistic regression."""

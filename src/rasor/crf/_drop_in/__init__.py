"""What programs written for sklearn-crfsuite expect, beyond its parameters."""

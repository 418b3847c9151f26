"""From labelled questions to batches."""

"""Words, sentences, documents with their blocks, and passages. No model code."""

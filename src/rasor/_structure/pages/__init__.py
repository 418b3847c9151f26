"""From text at places on pages, whether typed or recognised, to a document with its structure."""

"""Files in, documents out. `formats.py` names the extractor for each kind of file."""

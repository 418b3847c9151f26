"""One reader for each file format. It reports what is there, and interprets nothing."""

"""Learning fields from checked documents: a log-linear ranker over candidate values, mixed with the reader."""

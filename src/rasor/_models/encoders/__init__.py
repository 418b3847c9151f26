"""From tokens to a state for each."""

"""`equals`: fields whose values must add up."""

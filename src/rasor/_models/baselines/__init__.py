"""The other systems that the paper compares."""

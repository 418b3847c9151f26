"""Seeded text of the kinds that no training set has. Every word of it was written for this package."""

"""From tokens to numbered attributes, and from those and their weights to emissions."""

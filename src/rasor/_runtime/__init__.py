"""What any model needs to run: its files, sessions, tokens and windows. It knows no task, and needs no torch."""

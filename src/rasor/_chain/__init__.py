"""The linear chain: a lattice over emissions and transitions, label schemes, and constraints."""

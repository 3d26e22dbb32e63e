"""Runs a program: source generated over flat memory, as plain Python or under Numba."""

"""Code that is joined to a game's source, to run as plain Python or under Numba. See `engine.calls`."""

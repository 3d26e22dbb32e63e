"""Bots, batches of matches, sweeps and whole game trees."""

#: The most processes that Windows can wait on.
MOST_WORKERS = 61

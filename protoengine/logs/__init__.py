"""Turn logs and moves files: writing a match down, and playing it again."""

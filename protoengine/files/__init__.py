"""Reading and writing the files that go with a game: tables, patterns, moves and turn logs."""

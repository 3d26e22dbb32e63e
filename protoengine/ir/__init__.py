"""The checked, typed, fixed-size program that the language produces and every back end consumes."""

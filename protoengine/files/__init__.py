"""Rows and patterns in files, read as people save them and written whole."""

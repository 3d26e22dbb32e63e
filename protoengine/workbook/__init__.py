"""The xlsx: writing a game as a workbook, reading back what was typed in it, and checking it."""

"""Carrying what was tuned in a workbook back into the rules, or on into the next build."""

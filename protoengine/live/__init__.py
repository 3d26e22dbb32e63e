"""Driving a workbook that is open in desktop Excel."""

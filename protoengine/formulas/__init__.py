"""Compiles a program to spreadsheet formulas. `compiler.compile_plan` gives a `plan.Plan`."""

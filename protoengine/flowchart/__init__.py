"""The rules as a diagram, in the designer's own words."""

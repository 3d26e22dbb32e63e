format: 1
name: Broken
view:
  marks:
    - {at: lane[1, 2], glyph: x}

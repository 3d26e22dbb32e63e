format: 1
name: Broken
turn:
  - say: Gold: plenty

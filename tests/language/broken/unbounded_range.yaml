format: 1
name: Broken
settings:
  count: 3
state:
  gold: 0
turn:
  - repeat: count
    do: gold += 1

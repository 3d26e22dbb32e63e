format: 1
name: Broken
turn:
  - say: {turn} turns gone

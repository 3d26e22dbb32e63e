format: 1
name: Broken
state:
  gold:1
  hp: 2

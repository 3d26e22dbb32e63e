format: 1
name: Broken
state:
  gold: 1
  hp 2
  mana: 3

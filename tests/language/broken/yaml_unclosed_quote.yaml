format: 1
name: Broken
about: "Never closed
state:
  gold: 1

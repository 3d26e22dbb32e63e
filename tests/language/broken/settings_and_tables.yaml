format: 1
name: Broken
settings:
  players: 1.5
  speed: 1,5
  share: 90 %
  cap: {value: 9, max: 5}
  mode: on
kinds:
  phases: day, night
  sizes: [small, large]
tables:
  towers:
    rows:
      arrow:  {cost: 10, size: small, lore: Cheap and quick}
      cannon: {cost: 2O, size: larg, lore: Slow}
      mortar: {size: large, lore: Loud}
      laser:  {cost: 5, sise: small, lore: Bright}
  cards: {file: ../secret.csv}
  nothing_here: {}
values:
  tale: arrow.lore = cannon.lore

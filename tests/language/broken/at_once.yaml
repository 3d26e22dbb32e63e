format: 1
name: Broken
settings:
  reach: 2
kinds:
  colors: [red, sea-green]
boards:
  map: {width: 3, height: 3, fields: {wall: no}}
lists:
  foes: {max: 4, fields: {hp: 1}}
state:
  gold: 0
  purse: {per: seats, value: 0}
turn:
  - for: foe in foes
    do:
      - gold = foe.hp
      - first(foes).hp = 0
      - add to foes
      - remove first(foes)
      - play_again
  - let: {leader: first(foes)}
    do:
      - shuffle foes
      - leader.hp += 1
  - one_by_one: foe in foes
    do: shuffle foes
  - for: foes
    do: gold += 1

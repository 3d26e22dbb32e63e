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
actions:
  wait:
    choose: {how_long: 1..3}
  gamble:
    do: gold += 1
    needs: gold > 0
    draw: {luck: roll(6)}
    ensures: gold < 9
  pass:
    needs: not can(pass)
  aim:
    choose: {spot: map, x: 1..3}
turn:
  - when: can(aim)
    do: gold += 1
bots:
  random: {after: gold}
  eager:
    moves: {gambel: 1}

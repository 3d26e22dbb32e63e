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
  turn: 1
  hit points: 3
  Red: 1
  shuffle: 0
values:
  rich: glod > 5 and helth > 0
  loop: loop + 1
  unused(x): x + missing
  tint: sea-green = red
  shade: red = "sea green"
  big: biggest(1, 2)
  rolled: RANDBETWEEN(1, 6)
turn:
  - for: foe in foes
    do:
      - hp -= 1
      - foe.health -= 1
      - heal
  - let: {gold: 1}
    say: Rich
watch: [gold, purs, unused, reach]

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
values:
  a: gold == 1
  b: gold != 1
  c: gold > 1 && gold < 5
  d: 1 < gold < 5
  e: (gold + 1
  f: gold + 1)
  g: 2 gold
  h: =gold + 1
  i: gold *
  j: gold x 2
  k: 1,5 * gold
  l: if gold > 1 then 2
  m: 0.1234567
  n: 1000000000000000
  o: >
    gold +
    1 $ 2
turn:
  - gold++
  - gold
  - add foe
  - do:
      gold += 1
      gold += 2
  - say: You have {gold

"""Small games that exercise what the bundled ones do not."""

SECRETS = """\
format: 1
name: Secrets
settings:
  players: 2
kinds:
  signs: [rock, paper]
state:
  sign:
    per: seats
    value: signs
    private: yes
  rocks:
    per: seats
    value: 0
    private: yes
actions:
  hide:
    private: yes
    choose:
      pick: signs
    do:
      - sign[player] = pick
      - rule: Count it
        when: pick = rock
        do: rocks[player] += 1
    say: You hid {pick}
turn:
  - rule: A rock is heavy
    when: sign[player] = rock
    do: rocks[player] += 1
    else: rocks[player] += 0
  - rule: The go is over
    say: Player {player} has hidden something
watch: [rocks]
view:
  panels:
    - title: Signs
      list: sign[seat] for seat in seats
"""

MINES = """\
format: 1
name: Mines
boards:
  field:
    width: 3
    height: 1
    fields:
      dug: no
      flagged: no
      mine:
        value: no
        hidden: not it.dug
setup:
  - rule: Lay the mine
    do: field[2, 1].mine = yes
actions:
  dig:
    choose:
      spot: field
    do: spot.dug = yes
  flag:
    choose:
      spot: field
    do: spot.flagged = yes
  toss:
    choose:
      spot: field
    draw:
      lands: chance(0.5)
    do: spot.flagged = lands
view:
  marks:
    - {for: spot in field where spot.flagged, glyph: F}
    - {for: spot in field where spot.dug, glyph: "0"}
    - {for: spot in field where spot.dug and spot.mine, glyph: M}
"""

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"

MARKED_UP = f"""\
format: 1
name: {MARKUP}
about: {MARKUP}
settings:
  gain:
    value: 1
    about: {MARKUP}
state:
  gold: 0
actions:
  wait:
    about: {MARKUP}
turn:
  - rule: {MARKUP} "]) --> `x` & %% end
    do: gold += gain
    say: {MARKUP}
watch: [gold]
view:
  panels:
    - title: {MARKUP}
      list: 1..1
      text: {MARKUP}
"""

BIDS = """\
format: 1
name: Bids
kinds:
  suits: [hearts, spades]
lists:
  hand:
    max: 3
    fields:
      suit: suits
state:
  pot: 0
setup:
  - rule: Deal
    one_by_one: suit in suits
    do: add to hand with suit = suit
actions:
  bid:
    choose:
      card: hand
      amount: 1..500
    do:
      - remove card
      - pot += amount
watch: [pot]
"""

SEAS = """
format: 1
name: Seas
boards:
  north: {width: 3, height: 3}
  south: {width: 5, height: 5}
actions:
  fire:
    choose:
      target: south
"""

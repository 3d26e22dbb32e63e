# Stored with format 1. Never change this file, or those beside it.
format: 1
name: Ruins
settings:
  players: 2
  growth: {value: 1.05, min: 1, max: 2}
  wrapped: no
kinds:
  moods: [calm, quite cross]
tables:
  relics: {file: relics.csv, spare: 1}
boards:
  ruins:
    wrap: wrapped
    fields: {wall: no}
    legend: {".": {}, "#": {wall: yes}}
    start: |
      ..#.
      .##.
      ....
lists:
  omens:
    max: 4
    fields:
      strength: {value: 0, hidden: yes}
state:
  spot: {per: seats, value: "ruins[1, 1]"}
  wealth: {per: seats, value: 0.0}
  ghost: ruins[4, 1]
  mood: calm
values:
  open: square in ruins where not square.wall
  rooms: count(regions(open))
  chill: path_length(ghost, spot[1], open)
setup:
  - one_by_one: number in 1..4
    do: add to omens with strength = number
  - shuffle omens
actions:
  wait:
  walk:
    choose:
      way: ruins.sides
    needs:
      - that: next(spot[player], way) in open
        else: The way {way} is blocked
    do: spot[player] = next(spot[player], way)
  dig:
    draw:
      relic: pick(kind in relics by kind.odds)
      depth: roll(6) + roll(6)
    do: wealth[player] += relic.worth * growth ^ depth
    say: "{relic}: {relic.lore}"
turn:
  - rule: The ghost drifts
    draw:
      drifts: chance(first(omens).strength / 5)
    do:
      - send first(omens) to the bottom
      - mood = if(drifts, "quite cross", calm)
      - when: drifts
        do: ghost = toward(ghost, spot[player], open)
  - rule: Thieves come
    for: seat in seats
    draw:
      robbed: chance(25%)
    when: robbed
    do: wealth[seat] /= 3
end:
  - when: turn = 12
    winner: highest(seat in seats by wealth[seat])
watch: [wealth, ghost, mood, rooms, chill]
view:
  turns: 12

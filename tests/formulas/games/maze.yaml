format: 1
name: Paths and regions on a changing map that may wrap
settings:
  joined: yes
boards:
  cave:
    wrap: joined
    fields: {wall: no, paint: 0}
    legend:
      ".":
      "#": {wall: yes}
      "$": {paint: 1}
    start: |
      .#..$
      .#.#.
      $..#.
      ####.
lists:
  crates: {max: 9, slots: yes, "on": cave, fields: {heavy: no}}
state:
  hero: cave[1, 1]
  monster: cave[5, 4]
values:
  floor: square in cave where not square.wall
  gap: path_length(monster, hero, floor)
  rooms: count(regions(floor))
  biggest: max(count(patch) for patch in regions(square in floor by square.paint))
  stacks: sum(count(pile) ^ 2 for pile in regions(crate in crates by crate.heavy))
  crowd: count(square in hero.around where square.wall)
actions:
  walk:
    choose: {way: cave.sides}
    needs: next(hero, way) in floor
    do: hero = next(hero, way)
  dig:
    choose: {spot: cave}
    draw: {splash: pick(cave)}
    do: [spot.wall = not spot.wall, splash.paint = 1 - splash.paint]
    say: Dug {spot}, painted {splash}
  store:
    choose: {spot: cave, heavy: "[yes, no]"}
    needs:
      - count(crates) < 9
    do:
      - when: any(crates on spot)
        do: remove crates on spot
        else: add to crates on spot with heavy = heavy
turn:
  - when: reachable(monster, hero, floor) and monster <> hero
    do: monster = toward(monster, hero, floor)
watch: [hero, monster, gap, rooms, biggest, stacks, crowd]
view:
  marks:
    - {for: square in cave where square.wall, color: gray, glyph: "#"}
    - {for: crate in crates, color: brown, glyph: "{crate.heavy}"}
    - {at: monster, glyph: M}
    - {at: hero, glyph: H, color: red}

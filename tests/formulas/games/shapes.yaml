format: 1
name: Hexes and graphs, with a pass that the sheet can check
boards:
  hive: {shape: hex, radius: 2, fields: {wax: no}}
  track:
    shape: graph
    stations: |
      go 1 2
      .  4 3
    routes:
      lap: go 1 2 3 4 go
      cut: 1 4
    fields: {shut: no}
state:
  bee: hive[0, 0]
  pawn: go
  fuel: 3
values:
  combs: count(regions(cell in hive where cell.wax))
  way_home: path_length(pawn, go, station in track where not station.shut)
  sight: count(cell in ray(bee, east) where cell.wax)
actions:
  fly:
    choose: {way: hive.sides}
    needs: next(bee, way) <> nothing and fuel > 0
    do: [bee.wax = yes, "bee = next(bee, way)", fuel -= 1]
    ensures:
      - {that: not bee.wax, else: "{bee} is waxed"}
  hop:
    choose: {stop: pawn.beside}
    do: [pawn.shut = not pawn.shut, pawn = stop]
    say: To {stop}
  rest:
    needs:
      - {that: not can(fly), else: You can still fly}
    do: [fuel += 2, "pawn = ahead(pawn, 2)", bee = first(cell in hive where not cell.wax)]
watch: [bee, pawn, combs, way_home, sight]
view:
  marks:
    - {for: cell in hive where cell.wax, color: yellow}
    - {at: bee, glyph: B}
    - {at: pawn, glyph: "{pawn}"}

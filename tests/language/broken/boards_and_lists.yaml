format: 1
name: Broken
state:
  size: 3
  leader: foes
boards:
  cave:
    fields: {wall: no}
    legend: {".": {}, "#": {wal: yes}}
    start: |
      ..#
      .?#
  ragged:
    legend: {".": {}}
    start: |
      ...
      ..
  vast: {width: 5000, height: 5000}
  track:
    shape: graph
    stations: 1 2 goal
    routes: {main: 1 2 gaol}
lists:
  foes: {max: 3, on: caev}
  many: {max: 100000}
view:
  marks:
    - {for: square in cave, color: reed}
    - {at: size, glyph: x}

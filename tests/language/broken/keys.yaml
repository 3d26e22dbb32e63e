format: 1
name: Broken
stat:
  gold: 1
turn:
  - if: gold > 1
    then: gold += 1
  - do:
      - gold: gold - 3
  - do: gold += 1
    when: gold > 0
  - rule: Idle
  - do: gold += 1
    else: gold -= 1
boards:
  lane: 12 x 2
  field: {shape: round}
actions:
  - buy

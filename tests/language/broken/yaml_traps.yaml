format: 1
name: Broken
state:
  gold: 1
  Gold: 2
  time: 1:30
values: {least: min(gold, 3)}
turn:
  - say: Wave #2 arrives
  - say: {gold}
  - when: !gold
    do: [gold = max(gold, 1)]
  - say: “Curly”
actions:
  buy:
    needs: {that: gold > 1, else: Sorry, not yet}
view:
  marks:
    - at: gold
      color: #ff0000

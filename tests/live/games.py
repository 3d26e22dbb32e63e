import re

from protoengine.loading import bundled_games

COUNTER = """\
format: 1
name: Counter
settings:
  pace: 1
  goal: 1000
state:
  count: 0
actions:
  wait:
  add:
    choose:
      amount: 1..9
    needs:
      - that: amount <> 7
        else: =1+1 is not seven
    do: count += amount
  stop:
    do: count = 0
turn:
  - rule: It grows
    do: count += pace
end:
  - when: count >= goal
    result: won
watch: [count]
view:
  turns: 26
"""

#: Tower defense with little room, which builds and calculates quickly.
SMALL_TOWERS = re.sub(
    r"(max_towers|max_enemies):\n    value: \d+",
    r"\1:\n    value: 3",
    re.sub(r"\n  turns: \d+", "\n  turns: 6", bundled_games()["tower_defense"].read_text("utf-8")),
)

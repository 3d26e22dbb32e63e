format: 1
name: Folds of every kind, few and many, alone and nested, with ties, negatives and none at all
lists:
  few: {max: 3, fields: {size: 0}}
  some: {max: 14, fields: {size: 0, weight: 0.0, team: teams}}
  many: {max: 40, slots: yes, fields: {size: 0, rank: 0}}
kinds:
  teams: [red, blue, sea green]
actions:
  grow:
    choose: {amount: 1..4}
    do:
      - one_by_one: step in 1..amount
        draw: {size: roll(7), side: pick(teams)}
        do:
          - {when: count(few) < 3, do: add to few with size = size - 4}
          - when: count(some) < 14
            do: add to some with size = size - 4, weight = (size - 5) / 3, team = side
          - when: count(many) < 38
            do: add 3 to many with size = size - amount
  cull:
    choose: {wanted: -2..2}
    do:
      - remove one in few where one.size >= wanted
      - remove one in some where one.size = wanted
      - remove one in many where one.size = wanted
  drop_best:
    needs: any(some)
    do: remove highest(one in some by one.weight)
turn:
  - for: one in many
    do: one.rank = count(other in many where other <> one and abs(other.size - one.size) <= 1)
values:
  sums: sum(one.size for one in few) + 10 * sum(one.size for one in some) + 1000 * sum(one.size for one in many)
  weight: sum(one.weight for one in some where one.team <> red)
  lightest: min(one.weight for one in some)
  extremes: max(one.size for one in many where one.size < 0) + 100 * min(one.size for one in few)
  first_big: first(one in many where one.size > 3)
  last_blue: last(one in some where one.team = blue)
  worst: lowest(one in many by one.size)
  first_team: first(one.team for one in some where one.size > 0)
  all_small: all(one.size < 5 for one in many)
  twins: count(one in some where any(other in some where other <> one and other.team = one.team and other.size = one.size))
  next_up(one): lowest(other in many where other.size > one.size by other.size)
  chained: sum(position(next_up(one)) for one in many where next_up(one) <> nothing)
  ceilings: sum(max(other.size for other in some where other.size < one.size) for one in some)
watch: [sums, weight, lightest, extremes, first_big, last_blue, worst, first_team, all_small, twins, chained, ceilings]
view:
  panels:
    - title: "{count(some)} weigh {weight}"
      list: one in some where one.size <> 0
      text: "{one.team} {one.weight}"

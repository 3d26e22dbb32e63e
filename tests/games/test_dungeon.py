"""The Barrow, against a breadth-first search and chases worked out on small maps."""

import random
import re
from pathlib import Path

import protoengine

RULES = Path(__file__).parents[2] / "rules" / "dungeon.yaml"
WIDE_AWAKE = {"breeds.ghoul.laziness": 0, "breeds.hound.laziness": 0}


def start_on(folder, *rows):
    drawing = "start: |\n" + "".join(f"      {row}\n" for row in rows)
    path = folder / "small.yaml"
    path.write_text(
        re.sub(r"start: \|\n(?: {6}.*\n)+", drawing, RULES.read_text(encoding="utf-8")), encoding="utf-8"
    )
    return protoengine.load(path, settings=WIDE_AWAKE).start()


def square(label):
    return tuple(int(number) for number in re.findall(r"\d+", label))


def ghoul(match):
    return next(square(monster["square"]) for monster in match["monsters"] if monster["breed"] == "ghoul")


def steps_to_hero(match):
    passable = {
        at for at, fields in match["barrow"].items() if fields["ground"] not in ("wall", "closed_door")
    }
    queue = [square(match["hero"])]
    steps = {queue[0]: 0}
    for x, y in queue:
        for beside in {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & passable - steps.keys():
            steps[beside] = steps[x, y] + 1
            queue.append(beside)
    return steps


def test_closing_a_door_sends_the_ghoul_the_long_way_round(tmp_path):
    closed = start_on(tmp_path, "</.G", ".##.", "...$")
    left_open = closed.copy()
    left_open.step()
    assert ghoul(left_open) == (3, 1)
    closed.step("close", x=2, y=1)
    path = [ghoul(closed)]
    for _ in range(5):
        closed.step()
        path.append(ghoul(closed))
    assert path == [(4, 2), (4, 3), (3, 3), (2, 3), (1, 3), (1, 2)]
    assert closed["health"] == 10 - 3


def test_a_hound_that_is_shut_out_waits_until_the_door_opens(tmp_path):
    match = start_on(tmp_path, "<+..H$")
    match.step()
    assert match["monsters"][0]["square"] == "(5, 1)"
    match.step("open", x=2, y=1)
    assert match["monsters"][0]["square"] == "(3, 1)"


def test_the_ghoul_always_steps_along_a_shortest_path():
    settings = {**WIDE_AWAKE, "breeds.hound.speed": 0, "start_health": 500}
    game = protoengine.load("dungeon", settings=settings)
    chooser = random.Random(1)
    moves = 0
    for _ in range(5):
        match = game.start()
        while not match.over:
            before = ghoul(match)
            match.step(chooser.choice(match.legal_moves()))
            steps = steps_to_hero(match)
            if steps.get(before, 0) > 1:
                assert steps[ghoul(match)] == steps[before] - 1
                moves += 1
            else:
                assert ghoul(match) == before
    assert moves > 30


def test_the_stairs_win_only_with_all_the_treasure(tmp_path):
    match = start_on(tmp_path, "$<$")
    for direction in ("left", "right", "right", "left"):
        assert not match.over
        match.step("walk", direction=direction)
    assert match.result == "won"

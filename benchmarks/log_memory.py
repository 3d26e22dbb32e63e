"""A log of a million turns takes no more memory than one of a thousand to write, or to replay.

Each figure is the peak resident memory of a fresh process. Name formats to measure only those:
`python benchmarks/log_memory.py csv parquet`. It needs Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

FEW, MANY = 1_000, 1_000_000
#: Room for the allocator's noise, and for the buffer of one Parquet row group.
TARGET = 1.1
RULES = """\
format: 1
name: Endless
state:
  gold: 0
  savings: 0.0
actions:
  wait:
turn:
  - rule: Pay day
    draw:
      lucky: chance(0.5)
    do:
      - gold += if(lucky, 3, 1)
      - savings += 0.25
    say: You have {gold} gold
watch: [gold, savings]
"""
# The loop of `run --log`, on the plain engine. `run` itself would load Numba for the long match alone.
WRITE = """\
import sys
from pathlib import Path
from protoengine.engine.playthrough import Playthrough
from protoengine.engine.script import play_script
from protoengine.logs.turn_log import open_log
from protoengine.loading import load_program

playthrough = Playthrough(load_program(sys.argv[1]), 1, undoable=False)
with open_log(Path(sys.argv[2]), playthrough) as log:
    for record in play_script(playthrough, (), int(sys.argv[3])):
        log.write(record)
"""


def peak_megabytes(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "endless.yaml")
        rules.write_text(RULES, encoding="utf-8")
        for suffix in sys.argv[1:] or ["csv", "jsonl", "parquet", "xlsx"]:
            log = rules.with_suffix(f".{suffix}")
            peaks: dict[str, list[float]] = defaultdict(list)
            for turns in (FEW, MANY):
                peaks["write"].append(peak_megabytes("-c", WRITE, rules, log, turns))
                if suffix != "xlsx":  # openpyxl's reader keeps about 100 bytes for each row.
                    peaks["replay"].append(peak_megabytes("-m", "protoengine", "replay", log, rules))
            for job, (few, many) in peaks.items():
                missed |= many / few > TARGET
                print(
                    f"{suffix:8}{job:7}{few:5.0f} MB to {many:4.0f} MB: {many / few:.2f}× (target {TARGET}×)"
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

"""`check` on each bundled game, as a whole process, beside a Python that only imports the same libraries."""

import compileall
import subprocess
import sys
import time

import protoengine
from protoengine.loading import bundled_games

TARGET_SECONDS = 0.5
RUNS = 7


def best_time(*arguments: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> int:
    # As pip does when it installs a package.
    compileall.compile_dir(protoengine.__path__[0], quiet=1)
    bare = best_time("-c", "import lark, typer, yaml")
    print(f"{'importing lark, typer and yaml':32}{bare:6.2f} s")
    times = {game: best_time("-m", "protoengine", "check", game) for game in bundled_games()}
    for game, seconds in times.items():
        print(f"{game:32}{seconds:6.2f} s{seconds / bare:6.1f}×{'  missed' * (seconds > TARGET_SECONDS)}")
    return int(max(times.values()) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

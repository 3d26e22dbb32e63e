"""Input past a limit is refused, by a process that is allowed little memory and time."""

import subprocess
import sys

import pytest

HEAD = "format: 1\nname: Large\n"
# Only POSIX systems can cap memory. The time limit holds everywhere.
CAPPED = """
import sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from protoengine.cli import main
main()
"""


def chain(count, first, step):
    return f"state: {{gold: 1}}\nvalues:\n  a0: {first}\n" + "".join(
        f"  a{i}: {step.format(a=f'a{i - 1}')}\n" for i in range(1, count)
    )


TOO_MUCH = {
    "file size": ("# " + "x" * 2_000_000, "the limit is 2,000,000 bytes"),
    "nesting": ("about: " + "[" * 100_000, "more than 40 levels deep"),
    "aliases": (
        "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 35)),
        "more than 200,000 entries",
    ),
    "formula length": ("values:\n  a: " + "1 + " * 100_000 + "1", "longer than 2,000 characters"),
    "formula depth": ("values:\n  a: " + "(" * 900 + "1" + ")" * 900, "more than 60 steps deep"),
    "doubling values": (chain(45, "gold", "{a} + {a}"), "pass 60,000 steps"),
    "doubling collections": (chain(45, "1..3", "first({a}, gold)"), "pass 60,000 steps"),
    "chained values": (chain(400, "gold", "{a} + 1"), "nested too deeply"),
    "board": ("boards:\n  b: {width: 100000, height: 100000}", "is too large"),
    "state": ("state:\n  s: {per: [1..100000, 1..100000], value: 0}", "more than 20,000,000 values"),
    "list": ("lists:\n  many: {max: 1000000000}", "from 1 to 10,000"),
    "power": ("values:\n  a: 2 ^ 99999999", "from 0 to 1,023"),
    "loops": (
        "boards:\n  b: {width: 999, height: 999}\nvalues:\n  a: count(p in b where any(q in b "
        "where p.x = q.y))",
        "steps a turn",
    ),
}


@pytest.mark.parametrize("what", TOO_MUCH)
def test_refused_quickly(what, tmp_path):
    text, message = TOO_MUCH[what]
    (tmp_path / "large.yaml").write_text(HEAD + text, encoding="utf-8")
    command = [sys.executable, "-X", "utf8", "-c", CAPPED, "check", "large.yaml"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=120, check=False
    )
    assert done.returncode == 2, done.stderr[-2000:]
    assert message in done.stderr
    assert len(done.stderr) < 50_000

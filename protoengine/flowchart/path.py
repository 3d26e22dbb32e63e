"""Which nodes and arrows of a chart a turn passed through."""

from collections.abc import Collection, Mapping

from protoengine.flowchart.chart import Chart, Flow, Node, Tests
from protoengine.ir.nodes import Box

#: For each box, how often its conditions held, and how often its `else` ran.
Times = Mapping[Box, tuple[int, int]]


def lit_path(chart: Chart, action: str, times: Times, unknown: Collection[Box] = ()) -> list[str]:
    """The keys of the path. `action` is empty for the setup.

    The path leaves no mark beyond the test of an `unknown` box, until its branches meet again.
    """
    walker = _Walker(times, unknown)
    if not action:
        walker.follow(chart.setup, 1)
        return walker.keys
    option = next(option for option in chart.options if option.action.title == action)
    walker.follow([chart.choice, option.action, *option.rest, *chart.turn, chart.again], 1)
    return walker.keys


class _Walker:
    def __init__(self, times: Times, unknown: Collection[Box]) -> None:
        self._times = times
        self._unknown = unknown
        self._ended = False
        self.keys: list[str] = []

    def follow(self, flow: Flow, visits: int) -> None:
        """`visits` is how many members came this way, since in a loop they may take different branches."""
        for part in flow:
            if self._ended or not visits:
                return
            if isinstance(part, Node):
                self.keys.append(part.key)
                self._ended = part.shape == "exit"
            else:
                self._branch(part, visits)

    def _branch(self, tests: Tests, visits: int) -> None:
        for arm in tests.arms:
            self.keys.append(arm.test.key)
            if arm.box in self._unknown:
                return
            passed, failed = self._times.get(arm.box, (0, 0))
            if passed:
                self.keys.append(arm.keys[0])
                self.follow(arm.body, passed)
            if arm.has_else:
                visits = failed
            elif not arm.repeats:
                visits -= passed
            if visits <= 0 or self._ended:
                return
            self.keys.append(arm.keys[1])
        self.follow(tests.otherwise, visits)

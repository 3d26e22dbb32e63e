"""Where things are in the text of a YAML file."""

import re
from collections.abc import Iterator

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode

from protoengine.files.cells import header_key
from protoengine.tuning.splice import LINE_BREAK, Edit, newline_of

_ANCHOR_AND_TAG = re.compile(r"([&!]\S*\s+)*")


def is_block(node: Node | None) -> bool:
    return isinstance(node, CollectionNode) and not node.flow_style


def entry(mapping: Node | None, name: str) -> tuple[Node, Node] | None:
    """A key and its value."""
    pairs = mapping.value if isinstance(mapping, MappingNode) else []
    return next(
        ((key, value) for key, value in pairs if header_key(str(key.value)) == header_key(name)), None
    )


def child(node: Node | None, *path: str) -> Node | None:
    for name in path:
        found = entry(node, name)
        node = found[1] if found else None
    return node


class YamlText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = newline_of(text)
        self.root = yaml.compose(text, yaml.SafeLoader)

    def drawing(self, board: str) -> list[str]:
        start = child(self.root, "boards", board, "start")
        lines = start.value.splitlines() if isinstance(start, ScalarNode) else []
        return ["".join(line.split()) for line in lines if line.strip()]

    def start(self, node: Node) -> int:
        index: int = node.start_mark.index
        found = _ANCHOR_AND_TAG.match(self.text, index, node.end_mark.index)
        return found.end() if found else index

    def end(self, node: Node) -> int:
        """Just after the node's last character. A block's own mark is where the next thing starts."""
        if is_block(node):
            last = node.value[-1]
            return self.end(last[1] if isinstance(last, tuple) else last)
        start: int = node.start_mark.index
        return start + len(self.text[start : node.end_mark.index].rstrip())

    def line_start(self, index: int) -> int:
        while index and self.text[index - 1] not in "\r\n\ufeff":
            index -= 1
        return index

    def next_line(self, index: int) -> int:
        found = LINE_BREAK.search(self.text, index)
        return found.end() if found else len(self.text)

    def column(self, node: Node) -> int:
        """The indent of a block's entries."""
        start = self.start(node)
        return start - self.line_start(start)

    def lines(self, indent: int, lines: list[str]) -> str:
        return "".join(" " * indent + line + self.newline for line in lines)

    def replaced(self, node: Node, text: str) -> Edit:
        start, end = self.start(node), self.end(node)
        return Edit(start, end, f" {text}" if start == end else text)

    def added(self, mapping: Node, flow: str, block: list[str]) -> Edit:
        """One more entry for a mapping, in its style."""
        if is_block(mapping):
            place = self.next_line(self.end(mapping))
            return Edit(place, place, self.lines(self.column(mapping), block))
        place = self.end(mapping.value[-1][1]) if mapping.value else self.start(mapping) + 1
        return Edit(place, place, f", {flow}" if mapping.value else flow)

    def comments(self, start: int, end: int, nodes: list[Node]) -> list[str]:
        """In a stretch of the text that holds these nodes and no others."""
        found: list[str] = []
        for scalar in (scalar for node in nodes for scalar in _scalars(node)):
            found += re.findall(r"#[^\r\n]*", self.text[start : scalar.start_mark.index])
            start = max(start, scalar.end_mark.index)
        return found + re.findall(r"#[^\r\n]*", self.text[start:end])


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node, ScalarNode):
        yield node
        return
    for item in node.value:
        for part in item if isinstance(item, tuple) else (item,):
            yield from _scalars(part)

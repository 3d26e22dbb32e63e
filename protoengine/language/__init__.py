"""The rules language: from YAML to a checked program, or to every error in the file."""

from protoengine.language.compiler import compile_rules
from protoengine.language.source import read_source

__all__ = ["compile_rules", "read_source"]

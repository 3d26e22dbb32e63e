"""The rules language: from YAML to a checked program, or to every error in the file."""

# These two add their constructs to `expressions` when they are imported.
from protoengine.language import access, functions  # noqa: F401
from protoengine.language.compiler import compile_rules
from protoengine.language.source import read_source

__all__ = ["compile_rules", "read_source"]

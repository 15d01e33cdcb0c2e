"""Errors and warnings."""

from collections.abc import Iterable
from typing import NamedTuple

Fields = tuple[str, str, str | None, int | None, int | None]


class Diagnostic(NamedTuple):
    """One problem: its cause, and where they are known its remedy and its place."""

    severity: str
    message: str
    help: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}: " if self.line else ""
        remedy = f"\nhelp: {self.help}" if self.help else ""
        return f"{place}{self.severity}: {self.message}{remedy}"


class Error(Exception):
    """A refusal, a fault or a finding. `diagnostics` has each problem."""

    __module__ = "texelc"

    def __init__(self, diagnostics: str | Iterable[Fields]) -> None:
        if isinstance(diagnostics, str):
            diagnostics = [Diagnostic("error", diagnostics)]
        self.diagnostics = [Diagnostic(*fields) for fields in diagnostics]
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics)).removeprefix("error: ")

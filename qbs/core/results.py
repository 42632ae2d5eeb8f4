"""Small result types."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A measured value with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} (95%: {self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Selection:
    """One selection of events: how many went in and how many came out."""

    name: str
    before: int
    after: int

    @property
    def kept(self) -> float:
        """The yield, from 0 to 1."""
        return self.after / self.before if self.before else 1.0

    def __str__(self) -> str:
        return f"{self.name}: kept {self.after:,} of {self.before:,} ({100 * self.kept:.3g}%)"

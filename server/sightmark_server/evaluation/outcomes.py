"""What came of asking about one photo."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    truth: str | None  # the landmark that the photo shows; None for a stranger
    size: int  # bytes sent
    relevant: int  # reference photos of that landmark in the index
    ranks: tuple[int, ...]  # where those that were found came, from 1, rising
    guess: str | None = None  # the best candidate, even if too doubtful to be named
    confidence: float = 0.0  # of the guess
    answered: bool = False  # the guess was given as the match
    half: bool = False  # asked of the index with only every other landmark

    @property
    def known(self) -> bool:
        return self.relevant > 0

    @property
    def right(self) -> bool:
        return self.guess is not None and self.guess == self.truth

    @property
    def named(self) -> bool:
        return self.answered and self.right

    @property
    def misnamed(self) -> bool:
        return self.answered and not self.right

    @property
    def average_precision(self) -> float:
        return sum(found / rank for found, rank in enumerate(self.ranks, 1)) / self.relevant

    def recall(self, top: int) -> float:
        """The share of the relevant photos that are among the first `top`, as the HS-BoF paper defines Recall@R."""
        return sum(rank <= top for rank in self.ranks) / self.relevant

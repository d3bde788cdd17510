from flashcards.errors import Refused


class SearchError(Refused):
    """A search that cannot be run. `query[start:end]` is the mistake."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start = start
        self.end = end

    def split(self, query: str) -> tuple[str, str, str]:
        """The mistake, between a little of what comes before and after it."""
        before, after = query[: self.start], query[self.end :]
        return before[-40:], query[self.start : self.end][:200], after[:40]

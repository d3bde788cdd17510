from flashcards.errors import Refused


class SearchError(Refused):
    """A search that cannot be run. `query[start:end]` is the mistake."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start = start
        self.end = end

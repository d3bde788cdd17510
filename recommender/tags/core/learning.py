"""Replaying posts in order, and fitting the ranker to what was in fact chosen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recommender.tags.core.activation import Activation
from recommender.tags.core.history import History
from recommender.tags.core.posts import Draft
from recommender.tags.core.ranker import Ranker, fit
from recommender.tags.core.signals import gather
from recommender.vectors import Vectors

type Embed = Callable[[list[str]], Vectors]

REFIT_POSTS = 800
FEWEST_TO_REFIT = 30
# The shipped weights hold their own against about this many of a learner's examples.
_PULL_ROWS = 300.0
_NAMES_AT_ONCE = 1000


@dataclass
class Lessons:
    """Candidates' evidence, and whether each was given."""

    columns: list[str] = field(default_factory=list)
    tables: list[Vectors] = field(default_factory=list)
    given: list[Vectors] = field(default_factory=list)

    def add(self, history: History, draft: Draft, tags: Sequence[str], timeless: bool) -> None:
        evidence = gather(Activation(history, draft), timeless=timeless)
        self.columns = evidence.columns
        self.tables.append(evidence.table)
        self.given.append(np.array([name in tags for name in evidence.names], np.float32))

    def learn_from(self, history: History, post: Draft, random: np.random.Generator) -> None:
        """Ask of the post as written, and again in another state that the editor meets."""
        whole = replace(post, tags=())
        self.add(history, whole, post.tags, timeless=False)
        other, state = whole, random.random()
        if state < 0.35:
            count = random.integers(1, len(post.tags) + 1)
            other = replace(whole, tags=random.permutation(post.tags)[:count].tolist())
        elif state < 0.5:
            begun = " ".join(post.text.split()[: random.integers(0, 6)])
            other = replace(whole, text=begun, vector=None)
        if 0.75 < state < 0.9 or random.random() < 0.2:
            other = replace(other, vector=None)
        self.add(history, other, post.tags, timeless=0.5 <= state <= 0.75 or state > 0.95)


def looked_up(vectors: Mapping[str, Vectors]) -> Embed:
    return lambda texts: np.array([vectors[text] for text in texts])


def replay(history: History, posts: Sequence[Draft], embed: Embed | None) -> Iterator[int]:
    """Yields each post's index while `history` holds just the posts before it."""
    for index, post in enumerate(posts):
        yield index
        history.add(post)
        if embed:
            history.embed_names(embed, _NAMES_AT_ONCE)


def study(
    history: History, posts: Sequence[Draft], embed: Embed | None, lessons: Lessons
) -> Iterator[int]:
    """Replay, taking lessons from the last posts."""
    random = np.random.default_rng(0)
    for index in replay(history, posts, embed):
        if index >= len(posts) - REFIT_POSTS and posts[index].tags:
            lessons.learn_from(history, posts[index], random)
        yield index


def refitted(shipped: Ranker, lessons: Lessons) -> Ranker:
    if len(lessons.tables) < 2 * FEWEST_TO_REFIT:
        return shipped
    table, given = np.concatenate(lessons.tables), np.concatenate(lessons.given)
    pull = _PULL_ROWS / len(table)
    return fit(shipped, table, given, np.ones_like(given), passes=4, rate=0.002, pull=pull)

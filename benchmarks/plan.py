"""The plan page and its previews, over HTTP. Anki has nothing to set beside them."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, median_ms


def run(bench: Bench) -> Iterator[Row]:
    with bench.site() as site:
        yield Row("Plan page", median_ms(lambda: site.request("/plan/")), "ms")
        preview = median_ms(lambda: site.request("/api/plan/preview/", {"minutes": [45] * 7}))
        yield Row("Preview of other minutes", preview, "ms")

"""Study laid out along landmarks; docs/timeline.md describes it."""

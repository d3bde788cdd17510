"""Ranking tags for a text, from what was tagged before. numpy only."""

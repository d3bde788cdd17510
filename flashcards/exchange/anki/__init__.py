"""Anki's `.apkg` and `.colpkg` packages."""

"""Backups of the whole site. A learner's own backup is in `flashcards.transfer`."""

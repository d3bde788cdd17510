from django.dispatch import Signal

events_changed = Signal()
"""Sent with `learner`, inside the transaction that added, moved, removed or rescored events."""

"""Simulated learners, and the schedulers that are compared on them. The site never imports this."""

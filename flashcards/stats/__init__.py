"""Statistics: progress over time, one card's story, and how well recall is predicted."""

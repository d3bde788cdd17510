"""Publishing decks, subscribing to them, and groups.

Others never read an author's own rows. `editions` copies a published deck into tables of its own,
`access` says who may read those, and `delivery` imports them into a subscriber's collection.
"""

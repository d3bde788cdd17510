"""Related cards and decks, from propagation over a graph of what one learner owns."""

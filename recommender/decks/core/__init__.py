"""Which decks suit a learner. numpy alone serves; training adds scipy."""

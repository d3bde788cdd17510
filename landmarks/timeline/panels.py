from flashcards.panels import add_panel

add_panel("deck", "deck-place")
add_panel("card", "card-place")
add_panel("event", "event-study")
add_panel("home", "next-offer")
add_panel("plan", "offers")

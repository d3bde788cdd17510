// An exam is on a deck or on a tag, so choosing one clears the other.
const deck = document.getElementById("id_deck");
const tag = document.getElementById("id_tag");

deck.addEventListener("change", () => deck.value && (tag.value = ""));
tag.addEventListener("input", () => tag.value && (deck.value = ""));

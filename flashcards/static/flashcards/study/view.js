export const $ = (id) => document.getElementById(id);

// Translated by the server.
export const words = $("words").dataset;

// The page names each address as it would be for card 0.
export const addressOfCard = (address, cardId) => address.replace("/0/", `/${cardId}/`);

// Any work at all shows as at least a minute.
export const inMinutes = (amount) => words.minutes.replace("{}", amount > 0 ? Math.max(1, Math.round(amount)) : 0);

let htmxLoading;

// Only panels and the editor need htmx, which weighs nearly half as much as the rest of the page.
export const loadHtmx = () =>
  (htmxLoading ??= new Promise((onload) => {
    document.head.append(Object.assign(document.createElement("script"), { src: words.htmx, onload, onerror: onload }));
  }));

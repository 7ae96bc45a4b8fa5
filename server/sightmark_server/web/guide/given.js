// What the server writes into the page: the words in the visitor's language, and the drawings.

export const { words, icons, scene, colour } = JSON.parse(document.getElementById("given").textContent);

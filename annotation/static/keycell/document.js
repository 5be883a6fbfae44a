// The document view: a linked phrase lights up its cells, and a selected one can be linked.
import { complain } from "./dom.js";
import { selectedPhrase, taskFor } from "./phrases.js";

const article = document.querySelector("article");
const button = document.querySelector("[data-link]");

function highlight(event) {
  for (const element of article.querySelectorAll("[data-role]")) delete element.dataset.role;
  for (const mark of event.target.closest("[data-links]")?.dataset.links.split(" ") ?? []) {
    const [table, row, col, role] = mark.split(",");
    const element = article.querySelector(`[data-table="${table}"] [data-cell="${row},${col}"]`);
    if (element) element.dataset.role = role;
  }
}
article.addEventListener("pointerover", highlight);
article.addEventListener("focusin", highlight);

document.addEventListener("selectionchange", () => (button.hidden = !selectedPhrase()));
button.addEventListener("click", async () => {
  button.disabled = true;
  try {
    location = `${button.dataset.link}?task=${await taskFor(article.dataset.document, selectedPhrase())}`;
  } catch (error) {
    complain(error);
  }
  button.disabled = false;
});

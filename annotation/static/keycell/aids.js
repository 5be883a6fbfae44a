// What the workbench keeps at hand: other tables, the surrounding document, examples and reasons.
import { call } from "./api.js";
import { complain, dialog, make, part } from "./dom.js";

const closed = (box) => new Promise((resolve) => box.addEventListener("close", () => resolve(box.returnValue), { once: true }));

function open(name) {
  dialog(name).returnValue = "";
  dialog(name).showModal();
  return dialog(name);
}

export const showHelp = () => open("help");

// Gives null when it is dismissed.
export async function askReason() {
  const input = dialog("reason").querySelector("input");
  input.value = "";
  return (await closed(open("reason"))) ? input.value : null;
}

export async function showGuide(task) {
  part("examples").replaceChildren();
  open("guide");
  const { examples } = await call(`tasks/${task.id}/examples/`);
  const items = examples.map(({ text, document, title }) => make("li", {}, make("b", {}, text), ` — ${document}, ${title}`));
  part("examples").replaceChildren(...(items.length ? items : [make("li", {}, "—")]));
}

// Gives the chosen table and what was searched for, or null.
export async function chooseTable(document, question) {
  const box = dialog("tables");
  const input = box.querySelector("input");
  let latest;
  const search = async () => {
    const text = input.value;
    const tables = await call(`documents/${document}/tables/?q=${encodeURIComponent(text || question)}`);
    if (text !== input.value) return;
    const choice = ({ id, title, order }) =>
      make("button", { onclick: () => box.close(id) }, title, make("small", {}, `#${order + 1}`));
    part("found").replaceChildren(...tables.slice(0, 12).map(choice));
  };
  input.value = "";
  part("found").replaceChildren();
  (input.oninput = () => (latest = search().catch(complain)))();
  box.onkeydown = async (event) => {
    const stops = [input, ...part("found").children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || (event.key === "Enter" && event.target === input))) return;
    event.preventDefault();
    if (step) return stops[stops.indexOf(event.target) + step]?.focus();
    await latest;
    part("found").firstChild?.click();
  };
  const chosen = await closed(open("tables"));
  return chosen ? { table: Number(chosen), text: input.value } : null;
}

export async function showSurroundings(table) {
  if (part("surroundings").hidden || !table) return;
  const { before, after } = await call(`tables/${table}/surroundings/`);
  const lines = (passages) => passages.map(({ text, heading }) => make(heading ? "h2" : "p", {}, text));
  const here = make("p", { className: "message" }, "▦");
  part("prose").replaceChildren(...lines(before), here, ...lines(after));
  if (document.querySelector("[data-page]").hidden) here.scrollIntoView({ block: "center" });
}

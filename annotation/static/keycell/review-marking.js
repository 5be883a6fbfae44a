// Reviewing roles or links: what the labels agree on is painted and faded, and the rest is left to do.
import { Painter } from "./painter.js";

const form = document.querySelector("[data-ruling]");
const take = form.querySelector("[data-painted]");
const painter = new Painter(form.dataset.kind === "links", () => (take.value = JSON.stringify(painter.marks)));
for (const pane of document.querySelectorAll("[data-table]")) painter.add(Number(pane.dataset.table), pane);

const picks = [...form.querySelectorAll("[data-mark]")].map(({ dataset, value }) => ({ letter: dataset.mark, marks: JSON.parse(value) }));
const decided = JSON.parse(take.value);
const said = new Map();
for (const { letter, marks } of picks) {
  for (const mark of marks) said.set(painter.at(mark), { ...said.get(painter.at(mark)), [letter]: mark[3] });
}
const nameOf = (role) => document.querySelector(`[data-paint="${role}"] span`)?.textContent ?? "—";
for (const [element, roles] of said) {
  const answers = picks.map(({ letter }) => roles[letter]);
  if (new Set(answers).size > 1) element.dataset.differs = picks.map(({ letter }) => `${letter}: ${nameOf(roles[letter])}`).join("  ");
  else if (!decided) painter.set(element, answers[0]);
}
painter.marks = decided ?? [];

const differing = document.querySelectorAll("[data-differs]");
const everything = form.querySelector("[data-everything]");
const fold = () => document.querySelector(".panes").classList.toggle("differences", !everything.checked);
everything.checked = !differing.length || Boolean(decided);
everything.addEventListener("change", fold);
fold();
document.querySelector("[data-asked]")?.scrollIntoView({ block: "center" });

let next = 0;
function goToNext() {
  const element = differing[next++ % differing.length];
  painter.extending = false;
  if (element) painter.grids.get(Number(element.closest("[data-table]").dataset.table)).moveTo(element.dataset.cell.split(",").map(Number), "center");
}
form.querySelector("[data-next]").addEventListener("click", goToNext);
goToNext();

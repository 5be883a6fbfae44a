// The labelling screen for cell roles and for links: one task at a time, painted on its tables.
import { askReason, chooseTable, showGuide } from "./aids.js";
import { complain, make, part, say } from "./dom.js";
import { onAction, openOutbox, start } from "./desk.js";
import { Painter } from "./painter.js";
import { selectedPhrase, taskFor } from "./phrases.js";

const TABLES_SHOWN = 2;
const { kind } = document.querySelector("main").dataset;
const outbox = openOutbox();
const painter = new Painter(kind === "links", count);
const undoable = [];
// `task` is null while the screen is changing, so that a key press never lands on what is not shown.
let visit, task, since, idle;

function count() {
  const roles = painter.marks.map((mark) => mark[3]);
  for (const tally of document.querySelectorAll("[data-count]")) tally.textContent = roles.filter((role) => role === tally.dataset.count).length;
}

async function fetchVisit(body = {}) {
  task = null;
  await begin((await outbox.enqueue("visits/", { kind, ...body })).visit);
}

async function addTable(id) {
  if (painter.grids.has(id)) return painter.grids.get(id);
  const html = id === visit.table?.id ? visit.table.html : (await outbox.enqueue(`tables/${id}/`)).html;
  const pane = make("div", { tabIndex: 0 });
  part("tables").append(pane);
  return painter.add(id, pane, html);
}

function focus(grid, cell) {
  painter.extending = false;
  grid.pane.focus({ preventScroll: true });
  if (cell) grid.moveTo(cell, "center");
  else grid.moveTo(grid.pane.querySelector("[data-cell]:not(.blank)").dataset.cell.split(",").map(Number), "center");
}

async function begin(next) {
  clearTimeout(idle);
  visit = next;
  for (const element of document.querySelectorAll("[data-work]")) element.hidden = !visit;
  part("empty").hidden = Boolean(visit);
  if (!visit) return (idle = setTimeout(() => fetchVisit().catch(complain), 2000));
  const [own] = visit.tasks;
  const marks = (own.answer ?? own.suggestions[0])?.marks;
  Object.assign(part("document"), { textContent: visit.document.name, href: `${document.querySelector("main").dataset.documents}${visit.document.id}/` });
  part("blind").hidden = visit.assisted;
  part("question").textContent = own.question;
  painter.reset();
  part("tables").replaceChildren();
  for (const id of [...(marks ?? []).map(([table]) => table), ...own.tables.slice(0, TABLES_SHOWN)]) await addTable(id);
  // Most cells are data, so whoever labels blind paints only the others.
  if (kind === "roles") for (const element of part("tables").querySelectorAll("[data-cell]")) painter.set(element, "data");
  painter.marks = marks ?? [];
  if (own.prose) {
    part("prose").innerHTML = own.prose;
    part("prose").querySelector("[data-asked]").scrollIntoView({ block: "center" });
  }
  const [first] = painter.grids.values();
  if (first) focus(first, marks?.[0]?.slice(1, 3));
  [task, since] = [own, performance.now()];
}

async function send(path, body) {
  const own = task;
  task = null;
  complain(null);
  say("saving");
  try {
    const reply = await outbox.send(path, { ...body, kind, next: true });
    undoable.push(own.id);
    say(reply.late?.length ? "late" : "saved");
    await ("visit" in reply ? begin(reply.visit) : fetchVisit());
  } catch (error) {
    say();
    complain(error);
    task = own; // What was painted stays on screen.
  }
}

async function leave(how) {
  const own = task;
  const reason = await askReason();
  if (reason !== null && own === task) await send(`tasks/${task.id}/${how}/`, { reason });
}

const actions = {
  accept() {
    const seconds = ((performance.now() - since) / 1000).toFixed(2);
    return send("labels/", { labels: [{ task: task.id, round: task.round, marks: painter.marks, seconds }] });
  },
  skip: () => leave("skip"),
  flag: () => leave("flag"),
  async undo() {
    const id = undoable.pop();
    if (!id) return;
    await outbox.enqueue(`tasks/${id}/undo/`, {});
    await fetchVisit({ task: id }).catch(() => fetchVisit());
  },
  async nextTable() {
    const ids = [...new Set([...painter.grids.keys(), ...task.tables])];
    focus(await addTable(ids[(ids.indexOf(painter.anchor?.grid.id) + 1) % ids.length]));
  },
  async otherTables() {
    const chosen = await chooseTable(visit.document.id, task.question);
    if (!chosen || !task) return;
    const grid = await addTable(chosen.table);
    focus(grid, grid.find(chosen.text)[0]);
  },
  async phrase() {
    const phrase = selectedPhrase();
    if (!phrase) return say("select");
    say("thinking");
    const id = await taskFor(visit.document.id, phrase).finally(say);
    await begin((await outbox.enqueue("visits/", { task: id })).visit);
  },
  guide: () => showGuide(task),
};

onAction(actions, () => task, () => painter.anchor?.grid.pane.focus({ preventScroll: true }));
start(outbox, fetchVisit);

// The labelling screen: one visit to a table at a time, with all the keys that open on it.
import { askReason, chooseTable, showGuide, showHelp, showSurroundings } from "./aids.js";
import { call, resultOf } from "./api.js";
import { onAction, openOutbox, start } from "./desk.js";
import { complain, make, part, say } from "./dom.js";
import { Grid } from "./grid.js";

const main = document.querySelector("main");
const finder = document.querySelector("[data-find]");
const words = part("status").dataset;
const grid = new Grid(part("table"), { onPick: (cell) => take({ table: grid.id, cell }) });
const outbox = openOutbox();
const undoable = [];
const tables = new Map();
// `task` is null while the screen is changing, so that a key press never lands on what is not shown.
let visit, task, since, idle;

const waiting = () => visit.tasks.filter((other) => other.state === "todo");
const proposal = (other) => (other.present >= 0.5 && !other.rejected.length ? other.suggestions[0] : undefined);
const number = (other) => `#${visit.tasks.indexOf(other) + 1}`; // A bare digit would look like a shortcut.

async function fetchVisit(body = {}, wanted) {
  task = null;
  begin((await outbox.enqueue("visits/", body)).visit, wanted);
}

function begin(next, wanted) {
  clearTimeout(idle);
  visit = next;
  for (const element of document.querySelectorAll("[data-work]")) element.hidden = !visit;
  part("empty").hidden = Boolean(visit);
  if (!visit) return (idle = setTimeout(() => fetchVisit().catch(complain), 2000));
  tables.clear();
  if (visit.table) tables.set(visit.table.id, visit.table.html);
  for (const other of visit.tasks) Object.assign(other, { state: "todo", rejected: [], spent: 0, table: other.answer?.table ?? visit.table?.id });
  Object.assign(part("document"), { textContent: visit.document.name, href: `${main.dataset.documents}${visit.document.id}/` });
  part("blind").hidden = visit.assisted;
  grid.id = undefined;
  return select(visit.tasks.find((other) => other.id === wanted) ?? visit.tasks[0]);
}

async function select(chosen, cell) {
  if (task) task.spent += performance.now() - since;
  task = null;
  if (grid.id !== chosen.table || !chosen.table) {
    if (chosen.table && !tables.has(chosen.table)) tables.set(chosen.table, (await outbox.enqueue(`tables/${chosen.table}/`)).html);
    grid.show(chosen.table, tables.get(chosen.table) ?? "");
    finder.value = "";
    showSurroundings(chosen.table).catch(complain);
  }
  task = chosen;
  since = performance.now();
  const here = [task.answer, ...(task.present >= 0.5 ? task.suggestions : [])].find((place) => place?.cell && place.table === grid.id);
  draw();
  grid.clear("relied");
  grid.moveTo(cell ?? here?.cell ?? null, "center");
  grid.pane.focus({ preventScroll: true });
}

function keyItem(other) {
  const { state, answer } = other;
  const shown = state === "skipped" ? words.skipped : answer ? (other.text ?? "") : (proposal(other)?.text ?? "");
  const badge = make("span", { className: "letter" }, state === "saved" ? "✓" : state === "saving" ? "…" : number(other));
  const label = make("span", {}, other.question, make("small", {}, shown.slice(0, 60)));
  const button = make("button", { ariaCurrent: String(other === task), onclick: () => task && select(other) }, badge, label);
  button.dataset.state = state;
  return make("li", {}, button);
}

function runnerItem(place, index) {
  const isHere = place.table === grid.id;
  const choose = () => task && (isHere ? take(place) : select(Object.assign(task, { table: place.table }), place.cell));
  const text = make("span", {}, place.text.slice(0, 40) || "—", isHere ? "" : " ↗");
  const button = make("button", { onclick: choose }, make("kbd", {}, index + 1), text, make("small", {}, `${Math.round(place.confidence * 100)}%`));
  button.dataset.key = index + 1;
  return make("li", {}, button);
}

function draw() {
  if (!task) return;
  part("question").textContent = task.question;
  part("description").textContent = [task.description, task.present !== null && task.present < 0.5 ? words.doubt : ""].join(" ");
  part("tasks").replaceChildren(...visit.tasks.map(keyItem));
  part("tasks").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  part("runners").replaceChildren(...task.suggestions.map(runnerItem));
  grid.clear("other", "taken");
  for (const other of visit.tasks) {
    const place = other.state === "todo" ? proposal(other) : other.answer;
    if (place?.cell && place.table === grid.id) grid.mark(place.cell, other.state === "todo" ? "other" : "taken", visit.tasks.length > 1 && number(other));
  }
  const hidden = { acceptAll: !visit.assisted || waiting().length < 2, why: !task.suggestions.length, opinion: !task.second_opinion, notInDocument: task.pinned, otherTables: task.pinned };
  hidden.nextKey = hidden.previousKey = visit.tasks.length < 2;
  for (const [name, value] of Object.entries(hidden)) document.querySelector(`[data-action=${name}]`).hidden = value;
}

// Moves on at once, and marks the tasks as saved only when the server has said so.
async function send(tasks, path, body, done) {
  const own = visit;
  const index = visit.tasks.indexOf(task);
  for (const other of tasks) other.state = "saving";
  const following = waiting().find((other) => visit.tasks.indexOf(other) > index) ?? waiting()[0];
  const sent = outbox.send(path, { ...body, next: !following });
  undoable.push(tasks.map((other) => other.id));
  complain(null);
  say("saving");
  draw();
  if (following) select(following);
  else task = null;
  try {
    const reply = await sent;
    for (const other of tasks) other.state = done;
    say(reply.late?.length ? "late" : "saved");
    if (following) draw();
    else await ("visit" in reply ? begin(reply.visit) : fetchVisit());
  } catch (error) {
    say();
    complain(error);
    undoable.pop();
    if (visit === own) await fetchVisit();
  }
}

function submit(answers) {
  const share = (performance.now() - since) / answers.length;
  const labels = answers.map(([other, { table, cell }]) => {
    const seconds = ((other.spent + share) / 1000).toFixed(2);
    Object.assign(other, { answer: { table, cell }, spent: 0, text: cell ? grid.at(cell).textContent : words.absent });
    return { task: other.id, round: other.round, table, cell, rejected: other.rejected, seconds };
  });
  since = performance.now();
  return send(answers.map(([other]) => other), "labels/", { labels }, "saved");
}

const take = (place) => task && submit([[task, place]]);

async function leave(how) {
  const own = task;
  const reason = await askReason();
  if (reason !== null && own === task) await send([task], `tasks/${task.id}/${how}/`, { reason }, "skipped");
}

const turn = (step) => select(visit.tasks.at((visit.tasks.indexOf(task) + step) % visit.tasks.length));

const actions = {
  accept: () => (grid.cell ? take({ table: grid.id, cell: grid.cell }) : say("pick")),
  acceptAll() {
    const places = waiting().map((other) => [other, other === task && grid.cell ? { table: grid.id, cell: grid.cell } : proposal(other)]);
    const visible = places.filter(([, place]) => place?.table === grid.id && grid.isOnScreen(place.cell));
    return visible.length ? submit(visible) : say("pick");
  },
  notInTable() {
    if (task.pinned) return take({ table: grid.id, cell: null });
    if (grid.id) task.rejected.push(grid.id);
    const next = task.tables.find((table) => !task.rejected.includes(table));
    return next ? select(Object.assign(task, { table: next })) : say("exhausted");
  },
  notInDocument: () => take({ table: null, cell: null }),
  skip: () => leave("skip"),
  flag: () => leave("flag"),
  async undo() {
    const ids = undoable.pop();
    if (!ids) return;
    task = null;
    clearTimeout(idle);
    for (const id of ids) await outbox.enqueue(`tasks/${id}/undo/`, {}).catch(complain);
    await fetchVisit({}, ids[0]);
  },
  async why() {
    const own = task;
    say("thinking");
    const { table, cells } = await resultOf(await call(`tasks/${own.id}/explain/`, {})).finally(say);
    if (task !== own) return;
    if (table !== grid.id) await select(Object.assign(task, { table }));
    for (const { cell, share } of cells) grid.mark(cell, "relied")?.style.setProperty("--share", share);
    say("explained");
  },
  async opinion() {
    const own = task;
    say("thinking");
    const { table, cells } = await resultOf(await call(`tasks/${own.id}/opinion/`, {})).finally(say);
    if (task !== own) return;
    if (table !== grid.id) await select(Object.assign(task, { table }));
    for (const cell of cells) grid.mark(cell, "other", "LLM").scrollIntoView({ block: "nearest" });
    say(cells.length ? "advised" : "unadvised");
  },
  nextKey: () => turn(1),
  previousKey: () => turn(-1),
  async otherTables() {
    const chosen = await chooseTable(visit.document.id, task.question);
    if (!chosen || !task) return;
    await select(Object.assign(task, { table: chosen.table }));
    const [first] = grid.find(chosen.text);
    if (first) grid.moveTo(first, "center");
  },
  surroundings() {
    part("surroundings").hidden = !part("surroundings").hidden;
    grid.moveTo(grid.cursor);
    return showSurroundings(grid.id);
  },
  guide: () => showGuide(task),
  help: showHelp,
};

onAction(actions, () => task, () => grid.pane.focus({ preventScroll: true }));

finder.addEventListener("input", () => {
  const [first] = grid.find(finder.value);
  if (first) grid.moveTo(first, "center");
});
finder.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.stopPropagation();
  grid.pane.focus({ preventScroll: true });
});

start(outbox, fetchVisit);

// A source table with a cursor that moves by keyboard, and shows the value under it.
import { call, root } from "./api.js";
import { isTyping } from "./site.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const position = (element) => element.dataset.cell.split(",").map(Number);
let active;

export class Grid {
  constructor(pane, { onPick = () => {}, onMove = () => {} }) {
    Object.assign(this, { pane, onMove });
    active ??= this;
    pane.addEventListener("click", (event) => {
      const element = event.target.closest("[data-cell]");
      // Selecting text to copy it is not a pick, and a double click is only one.
      if (element && event.detail < 2 && (event.shiftKey || getSelection().isCollapsed)) onPick(position(element), event);
    });
  }

  show(id, html) {
    if (html !== undefined) {
      this.pane.innerHTML = html;
      this.pane.scrollTo(0, 0);
    }
    this.id = id;
    this.cursor = null;
    this.rows = [];
    for (const element of this.pane.querySelectorAll("[data-cell]")) {
      const [top, left] = position(element);
      for (let row = top; row < top + element.rowSpan; row++) {
        for (let col = left; col < left + element.colSpan; col++) (this.rows[row] ??= [])[col] = element;
      }
    }
    this.width = this.rows.reduce((most, line) => Math.max(most, line.length), 0);
    return this;
  }

  at([row, col]) {
    return this.rows[row]?.[col];
  }

  get cell() {
    return this.cursor && position(this.at(this.cursor));
  }

  clear(...names) {
    for (const name of names) {
      for (const element of this.pane.querySelectorAll(`.${name}`)) {
        element.classList.remove(name);
        if (name === "other" || name === "taken") delete element.dataset.badge;
      }
    }
  }

  mark(cell, name, badge) {
    const element = this.at(cell);
    element?.classList.add(name);
    if (element && badge) element.dataset.badge = `${element.dataset.badge ?? ""} ${badge}`.trim();
    return element;
  }

  isOnScreen(cell) {
    const box = this.at(cell).getBoundingClientRect();
    const view = this.pane.closest(".sheet").getBoundingClientRect();
    const top = Math.max(view.top, this.at(cell).closest("tbody") ? this.pane.querySelector("thead").getBoundingClientRect().bottom : 0);
    return box.top >= top - 1 && box.bottom <= view.bottom && box.left >= view.left && box.right <= view.right;
  }

  moveTo(cell, block = "nearest", scrolls = true) {
    active = this;
    for (const element of document.querySelectorAll(".cursor, .header-of")) element.classList.remove("cursor", "header-of");
    this.cursor = cell && this.at(cell) ? cell : null;
    read(this);
    if (!this.cursor) return;
    const element = this.mark(cell, "cursor");
    if (scrolls && (block === "nearest" || !this.isOnScreen(cell))) element.scrollIntoView({ block, inline: "nearest" });
    this.onMove(this);
  }

  // Reports are full of spacer cells, so the cursor passes over blanks unless it is told not to.
  step([down, across], stopsAtBlanks) {
    if (!this.cursor) {
      const first = this.pane.querySelector(".found, tbody .figure") ?? this.pane.querySelector("[data-cell]");
      return first && this.moveTo(position(first));
    }
    const start = this.at(this.cursor);
    let [row, col] = this.cursor;
    let blank;
    while ((row += down) >= 0 && (col += across) >= 0 && row < this.rows.length && col < this.width) {
      const element = this.at([row, col]);
      if (!element || element === start) continue;
      if (stopsAtBlanks || element.textContent) return this.moveTo([row, col]);
      blank ??= [row, col];
    }
    if (blank) this.moveTo(blank);
  }

  // Marks the cells that hold the text, and gives their positions.
  find(text) {
    const plain = (words) => words.normalize("NFKC").toLowerCase().replace(/[\s,]/g, "");
    this.clear("found");
    const cells = plain(text) ? [...this.pane.querySelectorAll("[data-cell]")] : [];
    const found = cells.filter((element) => plain(element.textContent).includes(plain(text)));
    for (const element of found) element.classList.add("found");
    return found.map(position);
  }
}

let timer;
function read(grid) {
  const put = (name, text) => (document.querySelector(`[data-reading=${name}]`).textContent = text);
  const { id, cell } = grid;
  clearTimeout(timer);
  put("text", cell ? grid.at(cell).textContent.slice(0, 40) : "");
  put("value", "");
  put("note", "");
  if (!cell) return;
  const mine = (timer = setTimeout(async () => {
    const query = `?row=${cell[0]}&col=${cell[1]}`;
    const found = await call(`tables/${id}/value/${query}`).catch(() => null);
    if (!found || mine !== timer || grid.id !== id || !grid.cursor) return;
    const { kind, normal, currency, doubt } = found.value;
    const grouped = kind === "number" ? normal?.replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",") : normal;
    put("value", kind === "text" ? "" : `= ${grouped ?? "?"}`);
    put("note", [currency, doubt, found.place].filter(Boolean).join(" · "));
    for (const header of found.headers) grid.mark(header, "header-of");
    const page = document.querySelector("[data-page]");
    if (!page) return;
    page.hidden = !found.has_page;
    if (!page.checkVisibility()) return;
    Object.assign(page.querySelector("img"), { src: `${root}tables/${id}/page/${query}`, onload: () => page.scrollIntoView() });
  }, 60));
}

document.addEventListener("keydown", (event) => {
  if (!STEPS[event.key] || isTyping(event) || !active?.rows) return;
  event.preventDefault();
  active.pane.focus({ preventScroll: true });
  active.step(STEPS[event.key], event.shiftKey);
});

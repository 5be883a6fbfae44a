// Tables whose cells are painted with roles: select a range by mouse or keyboard, then paint it.
import { Grid } from "./grid.js";

const position = (element) => element.dataset.cell.split(",").map(Number);

export class Painter {
  // With `toggles`, as for links, cells may have no role, and a click paints or clears one.
  constructor(toggles, onChange = () => {}) {
    Object.assign(this, { toggles, onChange, grids: new Map() });
    document.addEventListener("keydown", (event) => (this.extending = event.shiftKey), true);
    document.addEventListener("pointerup", () => (this.dragging = false));
    document.addEventListener("click", (event) => {
      const button = event.target.closest("[data-paint]");
      if (!button) return;
      this.paint(button.dataset.paint);
      this.anchor?.grid.pane.focus({ preventScroll: true });
    });
  }

  reset() {
    this.grids.clear();
    this.anchor = null;
  }

  add(id, pane, html) {
    const grid = new Grid(pane, { onMove: () => this.moved(grid) }).show(id, html);
    this.grids.set(id, grid);
    pane.classList.add("painting");
    const follow = (event, extending) => {
      const element = event.target.closest("[data-cell]");
      this.extending = extending;
      if (element) grid.moveTo(position(element), "nearest", false);
    };
    pane.addEventListener("pointerdown", (event) => {
      this.dragging = true;
      follow(event, event.shiftKey);
    });
    pane.addEventListener("pointerover", (event) => this.dragging && follow(event, true));
    pane.addEventListener("click", (event) => {
      const [only, ...others] = this.selected;
      if (!this.toggles || others.length || event.target.closest("[data-cell]") !== only) return;
      this.paint(only.dataset.role ? "" : only.matches(".figure") ? "value" : "name");
    });
    return grid;
  }

  get selected() {
    return [...document.querySelectorAll(".painting .selected")];
  }

  moved(grid) {
    if (!this.extending || this.anchor?.grid !== grid) this.anchor = { grid, cell: grid.cursor };
    for (const element of this.selected) element.classList.remove("selected");
    const [[top, bottom], [left, right]] = [0, 1].map((axis) => [this.anchor.cell[axis], grid.cursor[axis]].sort((a, b) => a - b));
    for (let row = top; row <= bottom; row++) for (let col = left; col <= right; col++) grid.mark([row, col], "selected");
  }

  set(element, role) {
    if (role && (this.toggles || element.textContent)) element.dataset.role = role;
    else delete element.dataset.role;
  }

  paint(role) {
    for (const element of this.selected) this.set(element, role);
    this.onChange();
  }

  at([table, row, col]) {
    return this.grids.get(table).at([row, col]);
  }

  set marks(marks) {
    for (const mark of marks) this.set(this.at(mark), mark[3]);
    this.onChange();
  }

  get marks() {
    return [...this.grids].flatMap(([id, { pane }]) => [...pane.querySelectorAll("[data-role]")].map((element) => [id, ...position(element), element.dataset.role]));
  }
}

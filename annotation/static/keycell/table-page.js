// One table: a linked cell, its page in the PDF, and the cells that a correction applies to.
import { Grid } from "./grid.js";

const pane = document.querySelector("[data-table]");
const fields = document.querySelector("[data-correction]")?.elements;
const asked = (name) => new URLSearchParams(location.search).get(name)?.split(",").map(Number);

const grid = new Grid(pane, {
  onPick(cell, event) {
    if (!event.shiftKey || !fields) return grid.moveTo(cell);
    grid.clear("other");
    grid.mark(cell, "other");
    fields.to.value = cell;
  },
  onMove() {
    if (!fields) return;
    grid.clear("other");
    fields.cell.value = grid.cell;
    fields.to.value = "";
    fields.text.value = grid.at(grid.cell).textContent;
  },
}).show(pane.dataset.table);

if (asked("cell")) grid.moveTo(asked("cell"), "center");
else grid.step([0, 0]);
if (asked("picked")) {
  grid.mark(asked("cell"), "picked", "✓");
  grid.mark(asked("picked"), "picked", "M");
}

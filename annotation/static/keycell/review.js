// The review screen: every pick marked on its table, and any other cell one click away.
import { Grid } from "./grid.js";

const take = document.querySelector("[data-cursor]");
const grids = new Map();

for (const pane of document.querySelectorAll("[data-table]")) {
  const grid = new Grid(pane, {
    onPick: (cell) => grid.moveTo(cell),
    onMove() {
      take.value = `${grid.id}:${grid.cell}`;
      take.disabled = false;
    },
  });
  grids.set(pane.dataset.table, grid.show(pane.dataset.table));
}

const placeOf = (text) => {
  const [table, cell] = text.split(":");
  return [grids.get(table), cell.split(",").map(Number)];
};

for (const { dataset } of [...document.querySelectorAll("[data-place]")].reverse()) {
  const [grid, cell] = placeOf(dataset.place);
  grid?.mark(cell, "picked", dataset.mark)?.scrollIntoView({ block: "center", inline: "nearest" });
}
if (take?.value) {
  const [grid, cell] = placeOf(take.value);
  grid.moveTo(cell, "center");
} else if (take) {
  take.disabled = true;
}

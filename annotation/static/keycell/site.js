// Behaviour for every page: shortcuts, confirmations and dropped files.

export function isTyping(event) {
  // Safari ends a composition before its last keydown, which then has only this code to show it.
  const composing = event.isComposing || event.keyCode === 229;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return composing || modified || event.target.closest("input, textarea, select, dialog[open]");
}

// A shortcut presses, or focuses, the visible control that shows it.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !event.target.closest("dialog")) event.target.blur();
  if (isTyping(event) || event.repeat) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = [...document.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key === key && element.checkVisibility() && !element.matches(":disabled"),
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, textarea")) control.focus();
  else control.click();
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const zone of document.querySelectorAll("[data-drop]")) {
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("dropping");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("dropping");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    const loose = [...event.dataTransfer.files];
    const files = entries.some((entry) => entry?.isDirectory) ? await filesIn(entries) : loose;
    const chosen = new DataTransfer();
    for (const file of files) chosen.items.add(file);
    zone.querySelector("[type=file]").files = chosen.files;
  });
}

async function filesIn(entries) {
  const files = [];
  for (const entry of entries.filter((found) => found && !found.name.startsWith("."))) {
    if (entry.isFile) {
      files.push(await new Promise((resolve) => entry.file(resolve)));
      continue;
    }
    // A folder comes a hundred entries at a time.
    const reader = entry.createReader();
    for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
      files.push(...(await filesIn(batch)));
    }
  }
  return files;
}

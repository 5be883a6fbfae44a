// Turns text that is selected in a passage into a `links` task.
import { call, resultOf } from "./api.js";

// In code points, as the server counts; a browser counts UTF-16 units.
export function selectedPhrase() {
  const selection = getSelection();
  if (!selection.toString().trim()) return null;
  const range = selection.getRangeAt(0);
  const node = range.startContainer;
  const passage = (node.closest ? node : node.parentElement).closest("[data-passage]");
  if (!passage) return null;
  const lengthTo = (container, offset) => {
    const before = document.createRange();
    before.selectNodeContents(passage);
    if (passage.contains(container)) before.setEnd(container, offset);
    return [...before.toString()].length;
  };
  return { passage: Number(passage.dataset.passage), start: lengthTo(node, range.startOffset), end: lengthTo(range.endContainer, range.endOffset) };
}

// Gives the task's id, once it has its suggestion or cannot have one.
export async function taskFor(document, phrase) {
  const { task, job } = await call(`documents/${document}/links/`, phrase);
  await Promise.race([resultOf(job).catch(() => {}), new Promise((resolve) => setTimeout(resolve, 30000))]);
  return task;
}

// Small helpers for building the workbench. Text only ever goes in as text.

export const part = (name) => document.querySelector(`[data-show="${name}"]`);
export const dialog = (name) => document.querySelector(`[data-dialog="${name}"]`);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

let timer;
export function say(name) {
  clearTimeout(timer);
  part("status").textContent = part("status").dataset[name] ?? "";
  if (name === "saved") timer = setTimeout(say, 1500);
}

export function complain(error) {
  part("problem").textContent = error?.message ?? "";
  part("problem").hidden = !error;
}

// What the labelling screens share: the outbox, the buttons and the first visit.
import { SignedOut } from "./api.js";
import { complain, part, say } from "./dom.js";
import { Outbox } from "./outbox.js";

const main = document.querySelector("main");

export const openOutbox = () =>
  new Outbox(main.dataset.member, (trouble) => {
    part("signed-out").hidden = !(trouble instanceof SignedOut);
    if (trouble && part("signed-out").hidden) say("offline");
  });

export function onAction(actions, isReady, refocus) {
  main.addEventListener("click", async (event) => {
    const name = event.target.closest("[data-action]")?.dataset.action;
    if (!name || event.detail > 1 || !(isReady() || name === "undo")) return;
    if (name !== "phrase") refocus(); // So that Enter does not press this button again.
    try {
      await actions[name]();
    } catch (error) {
      complain(error);
    }
  });
}

export function start(outbox, fetchVisit) {
  for (const sent of outbox.resend()) sent.catch(complain);
  const chosen = new URLSearchParams(location.search).get("task");
  history.replaceState(null, "", location.pathname);
  fetchVisit(chosen ? { task: chosen } : {}, Number(chosen))
    .catch((error) => {
      complain(error);
      return fetchVisit();
    })
    .catch(complain);
}

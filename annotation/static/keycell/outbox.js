// Labels wait here, in the browser's storage, until the server has them. Sending twice is safe.
import { call, pause, Refusal } from "./api.js";

export class Outbox {
  constructor(owner, onTrouble) {
    Object.assign(this, { prefix: `keycell:${owner}:`, onTrouble, last: Promise.resolve() });
  }

  // Each request has an entry of its own, so that two tabs never overwrite each other.
  send(path, body) {
    const name = `${this.prefix}${Date.now()}:${Math.random()}`;
    localStorage.setItem(name, JSON.stringify({ path, body: { ...body, next: undefined } }));
    return this.enqueue(path, body, name);
  }

  // In order, and until the server answers.
  enqueue(path, body, name) {
    const sent = this.last.then(async () => {
      for (let wait = 300; ; wait = Math.min(wait * 2, 4000)) {
        try {
          const reply = await call(path, body);
          localStorage.removeItem(name);
          this.onTrouble(null);
          return reply;
        } catch (error) {
          if (error instanceof Refusal) {
            localStorage.removeItem(name);
            throw error;
          }
          this.onTrouble(error);
          await pause(wait);
        }
      }
    });
    this.last = sent.catch(() => {});
    return sent;
  }

  // What an earlier page left unsent.
  resend() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    return names.sort().map((name) => {
      const { path, body } = JSON.parse(localStorage.getItem(name));
      return this.enqueue(path, body, name);
    });
  }
}

// Calls to the current project's API.

export const root = document.querySelector("[data-api]").dataset.api;

export class Refusal extends Error {}
export class SignedOut extends Error {}

// Throws Refusal for what the server will never take, and anything else for what may pass.
export async function call(path, body) {
  // Read each time, as signing in again in another tab changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const response = await fetch(root + path, { ...request, signal: AbortSignal.timeout(30000) });
  if (response.status === 204) return {};
  if (response.ok) return response.json();
  if (response.status >= 500) throw new Error(response.statusText);
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  if (response.status === 401 || problem.detail?.startsWith("CSRF")) throw new SignedOut();
  throw new Refusal(problem.detail ?? JSON.stringify(problem));
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function resultOf(job) {
  while (job.state === "queued" || job.state === "running") {
    await pause(200);
    job = await call(`jobs/${job.id}/`);
  }
  if (job.state !== "done") throw new Refusal(job.error);
  return job.result;
}

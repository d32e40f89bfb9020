// Requests to the server, with a status for their view, a timeout and a retry.
import { setStatus } from "./state.js";

class RetryableError extends Error {}

/** Returns the response, or throws an Error with the server's own message. */
export async function sendRequest(path, parameters = {}, options = {}) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, options).catch(() => {
    throw new RetryableError("Cannot reach headword. Is “headword serve” still running?");
  });
  if (response.ok) return response;
  const { error = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw new (response.status >= 500 ? RetryableError : Error)(error[0].toUpperCase() + error.slice(1));
}

export const fetchJson = async (...request) => (await sendRequest(...request)).json();

/** Runs a view's tasks. A task takes an AbortSignal, and returns the text of its outcome. */
export class TaskRunner {
  #controller = new AbortController();
  #queue = Promise.resolve();

  constructor(view, timeoutSeconds) {
    Object.assign(this, { view, timeoutSeconds });
  }

  /** Drops the running task and the waiting ones. Their replies are never applied. */
  cancel() {
    this.#controller.abort();
    this.#controller = new AbortController();
    this.#queue = Promise.resolve();
  }

  /** The task starts when the earlier ones have ended. */
  enqueue(busyText, task) {
    const { signal } = this.#controller;
    this.#queue = this.#queue.then(() => signal.aborted || this.#run(busyText, task, signal));
  }

  async #run(busyText, task, cancellation) {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), 1000 * this.timeoutSeconds);
    let status;
    setStatus(this.view, { text: busyText, kind: "busy" });
    try {
      status = { text: await task(AbortSignal.any([cancellation, timeout.signal])) };
    } catch (error) {
      const text = timeout.signal.aborted ? `No reply came in ${this.timeoutSeconds} seconds.` : error.message;
      const canRetry = timeout.signal.aborted || error instanceof RetryableError;
      status = { text, kind: "error", retry: canRetry && (() => this.enqueue(busyText, task)) };
    }
    clearTimeout(timer);
    if (!cancellation.aborted) setStatus(this.view, status);
  }
}

// The page's one Python worker: started when first wanted, and replaced when it is stopped.

const FROM_DISK =
  "Python cannot start on a page opened from disk. Run “floatbook serve”, and open the address that it prints.";

/**
 * @typedef {object} Result as worker/run_cell.py makes it
 * @property {{name: string, status: string, html: string}[]} reports
 * @property {{message: string, line: number | null, source: string} | null} error
 * @property {string | null} html the last value, if it is a table or the like
 * @property {number[]} failedAbove positions in `above`
 * @property {number | null} line where the reader's code raised, under the checker or not
 */
/**
 * @typedef {object} Job
 * @property {string} code
 * @property {string[]} above cells to run first, unseen, for their names
 * @property {(text: string) => void} onOutput
 * @property {(outcome: {result?: Result, problem?: string}) => void} onEnd neither, if stopped
 */

/** Dispatches "change" whenever `state` or `progress` does. */
export class Python extends EventTarget {
  /** @type {"off" | "loading" | "ready" | "running"} */
  state = "off";
  /** The share of the download that has arrived. */
  progress = 0;
  /** @type {Job | null} running, or waiting for Python to load */
  job = null;

  /** @param {string} workerPath from the book's root */
  constructor(workerPath) {
    super();
    this.bookUrl = new URL(document.documentElement.dataset.content_root, location).href;
    this.workerUrl = new URL(workerPath, this.bookUrl);
  }

  load() {
    if (this.state !== "off") return;
    if (location.protocol === "file:") return this.finish({ problem: FROM_DISK });
    this.worker = new Worker(this.workerUrl, { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data.type, data.value);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.hear("failed", event.message ?? "worker.js did not arrive");
    };
    this.progress = 0;
    this.become("loading");
  }

  /** Runs a job, in place of any other. @param {Job} job */
  run(job) {
    this.stop();
    this.job = job;
    this.load();
    this.send();
  }

  /** Only ending the worker interrupts a loop, so a fresh one starts at once. */
  stop() {
    const wasRunning = this.state === "running";
    if (wasRunning) this.discard();
    this.finish({});
    if (wasRunning) this.load();
  }

  /** @param {string} type @param {any} value */
  hear(type, value) {
    if (type === "output") this.job?.onOutput(value);
    else if (type === "progress") {
      this.progress = value;
      this.become(this.state);
    } else if (type === "failed") {
      const problem =
        this.state === "running"
          ? `Python itself broke down (${value}). Your code is kept, and Run starts a new one.`
          : `Python did not load (${value}). Check your connection, then press Run to try again.`;
      this.discard();
      this.finish({ problem });
    } else {
      this.become("ready");
      if (type === "result") this.finish({ result: value });
      else this.send();
    }
  }

  send() {
    if (this.state !== "ready" || !this.job) return;
    const { code, above } = this.job;
    this.worker.postMessage({ code, above, bookUrl: this.bookUrl });
    this.become("running");
  }

  /** @param {{result?: Result, problem?: string}} outcome */
  finish(outcome) {
    const { job } = this;
    this.job = null;
    job?.onEnd(outcome);
  }

  discard() {
    this.worker.onmessage = null;
    this.worker.terminate();
    this.become("off");
  }

  /** @param {Python["state"]} state */
  become(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

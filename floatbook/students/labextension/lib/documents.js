// The files that are open in JupyterLab: saves them before they are handed in, and reloads feedback.

const FEEDBACK = /\/feedback\/[^/]+\/[^/]+\.html$/;
const UNSAVED = "floatbook-unsaved:";

export class Documents {
  #app;
  #manager;
  #contexts = new Set();
  /** Called when the student turns to a feedback page, which may have been replaced since. */
  onFeedbackShown = () => {};

  constructor(app, manager) {
    this.#app = app;
    this.#manager = manager;
    const extension = {
      createNew: (_widget, context) => this.#watch(context),
    };
    for (const factory of ["Notebook", "Editor", "HTML Viewer"]) {
      app.docRegistry.addWidgetExtension(factory, extension);
    }
    app.shell.currentChanged?.connect((_, { newValue }) => {
      if (FEEDBACK.test(newValue?.context?.path ?? "")) this.onFeedbackShown();
    });
  }

  /** While a file has unsaved edits, holds a lock that the browser's other tabs can see. */
  #watch(context) {
    if (this.#contexts.has(context)) return;
    this.#contexts.add(context);
    let release = () => {};
    context.model.stateChanged.connect((_, { name, newValue }) => {
      if (name !== "dirty") return;
      release();
      if (!newValue) return;
      const saved = new Promise((resolve) => {
        release = resolve;
      });
      navigator.locks?.request(this.#lockName(context.path), { mode: "shared" }, () => saved);
    });
    context.disposed.connect(() => {
      release();
      this.#contexts.delete(context);
    });
  }

  #lockName(path) {
    return `${UNSAVED}${this.#app.serviceManager.serverSettings.baseUrl}${path}`;
  }

  #within(folder) {
    return [...this.#contexts].filter(({ path }) => path.startsWith(`${folder}/`));
  }

  /** @param {string} folder */
  hasUnsaved(folder) {
    return this.#within(folder).some(({ model }) => model.dirty);
  }

  /**
   * Saves every edited file in a folder and gives their paths, or throws if one stays unsaved.
   * @param {string} folder
   */
  async save(folder) {
    const edited = this.#within(folder).filter(({ model }) => model.dirty);
    for (const context of edited) {
      await context.save().catch(() => {
        throw new Error(`${context.path} could not be saved.`);
      });
    }
    const prefix = this.#lockName(`${folder}/`);
    // This tab's own locks are released a moment after its files are saved.
    for (let tries = 0; ; tries++) {
      const { held } = (await navigator.locks?.query()) ?? { held: [] };
      const lock = held.find(({ name }) => name.startsWith(prefix));
      if (!lock) return edited.map(({ path }) => path);
      if (tries === 5) {
        const name = lock.name.slice(prefix.length);
        throw new Error(`${name} has unsaved edits in another browser tab. Save it there first.`);
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  /** @param {string} path */
  open(path) {
    return this.#app.commands.execute("docmanager:open", { path });
  }

  /** Whether any feedback page is open. */
  get showsFeedback() {
    return [...this.#contexts].some(({ path }) => FEEDBACK.test(path));
  }

  /** The open feedback pages of the assignment in `folder`. @param {string} folder */
  feedbackIn(folder) {
    return this.#within(`${folder}/feedback`);
  }

  /**
   * Brings the open feedback on an assignment up to date: `pages` are reloaded if they have
   * changed, and take the place of the pages of another attempt.
   * @param {string} folder @param {string[]} pages
   */
  async renewFeedback(folder, pages) {
    for (const context of this.feedbackIn(folder)) {
      if (pages.includes(context.path)) {
        await context.ready;
        const file = await this.#app.serviceManager.contents.get(context.path, { content: false });
        if (file.last_modified !== context.contentsModel.last_modified) await context.revert();
      } else if (pages.length) {
        await this.#manager.closeFile(context.path);
        for (const path of pages)
          this.#manager.openOrReveal(path, undefined, undefined, { activate: false });
      }
    }
  }
}

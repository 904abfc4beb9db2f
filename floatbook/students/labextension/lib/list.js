// The Assignment List: what each button does, and when the list looks for news.
import { drawCard, element, receipt, validation } from "./card.js";

const REFRESH_SECONDS = 60;
const key = (card) => `${card.course}/${card.name}`;

export class AssignmentList {
  node = element("div", { className: "fb-assignments", tabIndex: -1 });
  #request;
  #documents;
  #cards;
  #problem = "";
  #statuses = new Map();
  #refreshed = Promise.resolve();

  /**
   * @param {(path: string, body?: object) => Promise<any>} request asks the Jupyter server
   * @param {import("./documents.js").Documents} documents
   */
  constructor(request, documents) {
    this.#request = request;
    this.#documents = documents;
    const lookForNews = () => {
      const watched = this.node.offsetParent || documents.showsFeedback;
      if (watched && !document.hidden) this.refresh();
    };
    setInterval(lookForNews, REFRESH_SECONDS * 1000);
    document.addEventListener("visibilitychange", lookForNews);
    documents.onFeedbackShown = lookForNews;
    this.#draw();
  }

  /** Reads the list again, and renews any open feedback. One waits for another, so none is stale. */
  refresh() {
    this.#refreshed = this.#refreshed.then(async () => {
      try {
        await this.#read();
        this.#problem = "";
      } catch (error) {
        this.#problem = `The list could not be read. ${error.message}`;
      }
      this.#draw();
    });
    return this.#refreshed;
  }

  async #read() {
    this.#cards = await this.#request("floatbook/assignments");
    const isOpen = ({ folder, feedback }) => feedback && this.#documents.feedbackIn(folder).length;
    const outdated = this.#cards.filter((card) => isOpen(card) && card.feedback.isNew);
    for (const card of outdated) await this.#ask("fetch_feedback", card);
    if (outdated.length) this.#cards = await this.#request("floatbook/assignments");
    for (const card of this.#cards.filter(isOpen)) {
      await this.#documents.renewFeedback(card.folder, card.feedback.pages);
    }
  }

  #ask(action, { course, name }) {
    return this.#request(`assignments/${action}`, { course_id: course, assignment_id: name });
  }

  /** Has nbgrader do something to an assignment, and gives its card as it is afterwards. */
  async #change(action, card) {
    await this.#ask(action, card);
    await this.refresh();
    return this.#cards.find((each) => key(each) === key(card)) ?? card;
  }

  /** Shows `doing` until `work` gives a status, or else `failure` with the cause. */
  async #press(card, doing, failure, work) {
    this.#statuses.set(key(card), { busy: true, text: doing });
    this.#draw();
    const status = await work().catch((error) => ({
      kind: "error",
      text: `${failure} ${error.message}`,
    }));
    this.#statuses.set(key(card), status ?? {});
    this.#draw();
  }

  #actions(card) {
    const documents = this.#documents;
    return {
      open: (path) => {
        this.#statuses.delete(key(card)); // it would be about the notebook as it was
        documents.open(path);
      },
      fetch: () =>
        this.#press(card, "Fetching…", "It was not fetched.", async () => {
          // nbgrader reports success whatever happened.
          if ((await this.#change("fetch", card)).canFetch)
            throw new Error("Tell your instructor.");
        }),
      validate: (path) =>
        this.#press(card, "Running the visible tests…", "It was not validated.", async () => {
          await documents.save(card.folder);
          return validation(path, await this.#request("assignments/validate", { path }));
        }),
      submit: () =>
        this.#press(card, "Submitting…", "Submit failed.", async () => {
          const saved = await documents.save(card.folder);
          const attempt = (await this.#change("submit", card)).attempts[card.attempts.length];
          const text = [
            saved.length && "Your edits were saved first.",
            attempt ? receipt(attempt) : "Handed in.",
          ];
          const kind = attempt?.secondsLate > 0 ? "warning" : "good";
          return { kind, text: text.filter(Boolean).join(" ") };
        }),
      viewFeedback: () =>
        this.#press(card, "Fetching the feedback…", "The feedback was not opened.", async () => {
          const pages = (await this.#change("fetch_feedback", card)).feedback?.pages;
          if (!pages?.length) throw new Error("Tell your instructor.");
          for (const path of pages) await documents.open(path);
        }),
    };
  }

  #draw() {
    const cards = this.#cards ?? [];
    const showCourse = new Set(cards.map(({ course }) => course)).size > 1;
    const drawn = cards.map((card) => {
      const context = { showCourse, unsaved: this.#documents.hasUnsaved(card.folder) };
      return drawCard(card, this.#statuses.get(key(card)) ?? {}, context, this.#actions(card));
    });
    const empty = this.#cards ? "No assignment has been released yet." : "Loading…";
    const refresh = {
      className: "jp-Button jp-mod-styled assignment-quiet",
      onclick: () => this.refresh(),
    };
    const buttons = () => [...this.node.querySelectorAll("button")];
    const focused = buttons().indexOf(document.activeElement);
    this.node.replaceChildren(
      element(
        "div",
        {},
        element(
          "header",
          {},
          element("h1", {}, "Assignments"),
          element("button", refresh, "Refresh"),
        ),
        this.#problem &&
          element("p", { className: "assignment-error", role: "alert" }, this.#problem),
        !this.#problem && !drawn.length && element("p", {}, empty),
        ...drawn,
      ),
    );
    buttons()[focused]?.focus({ preventScroll: true });
  }
}

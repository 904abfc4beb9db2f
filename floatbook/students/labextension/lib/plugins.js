// Gives nbgrader's menu its commands: our Assignment List, and Formgrader where frames are barred.
import { Documents } from "./documents.js";
import { AssignmentList } from "./list.js";

const OPEN_LIST = "nbgrader:open-assignment-list";
const OPEN_FORMGRADER = "nbgrader:open-formgrader";

/** @param {(name: string) => Promise<any>} load gives one of JupyterLab's packages */
export async function plugins(load) {
  const { PageConfig } = await load("@jupyterlab/coreutils");
  const extensions = JSON.parse(PageConfig.getOption("federated_extensions"));
  if (!extensions.some(({ name }) => name === "@jupyter/nbgrader")) return [];

  const { ILayoutRestorer } = await load("@jupyterlab/application");
  const { WidgetTracker } = await load("@jupyterlab/apputils");
  const { IDocumentManager } = await load("@jupyterlab/docmanager");
  const { ServerConnection } = await load("@jupyterlab/services");
  const { Widget } = await load("@lumino/widgets");
  // Jupyter Notebook has no main area on its home page, but a row of tabs.
  const onHomePage = PageConfig.getOption("notebookPage") === "tree";
  const homeTabs = onHomePage ? [(await load("@jupyter-notebook/tree")).INotebookTree] : [];

  const activate = (app, manager, restorer, tabs) => {
    const settings = app.serviceManager.serverSettings;
    const request = async (path, body) => {
      const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
      const response = await ServerConnection.makeRequest(settings.baseUrl + path, init, settings);
      if (!response.ok) throw await ServerConnection.ResponseError.create(response);
      const { success, value } = await response.json();
      // A failure's value is a traceback, whose last line is the cause.
      if (!success) throw new Error(value.replace(/^Traceback.*\n[\w.]+: /s, ""));
      return value;
    };
    const list = new AssignmentList(request, new Documents(app, manager));
    const tracker = new WidgetTracker({ namespace: "nbgrader-assignment-list" });
    const panel = new (class extends Widget {
      onActivateRequest() {
        this.node.focus();
      }
      onAfterAttach() {
        if (this.isVisible) list.refresh();
      }
      onAfterShow() {
        list.refresh();
      }
    })({ node: list.node });
    panel.id = "nbgrader-assignment-list";
    Object.assign(panel.title, { label: "Assignments", closable: true });

    app.commands.addCommand(OPEN_LIST, {
      label: "Assignment List",
      execute() {
        if (!tracker.has(panel)) tracker.add(panel);
        if (panel.isVisible) list.refresh();
        if (tabs) {
          tabs.addWidget(panel);
          tabs.currentWidget = panel;
          return;
        }
        if (!panel.isAttached) app.shell.add(panel, "main");
        app.shell.activateById(panel.id);
      },
    });
    restorer?.restore(tracker, { command: OPEN_LIST, name: () => panel.id });

    // A hub of `floatgrade hub` sets this for the instructor, and turns nbgrader's command off.
    const formgrader = PageConfig.getOption("formgraderPage");
    if (formgrader) {
      app.commands.addCommand(OPEN_FORMGRADER, {
        label: "Formgrader",
        execute: () => window.open(settings.baseUrl + formgrader),
      });
    }
  };

  const style = { rel: "stylesheet", href: new URL("list.css", import.meta.url) };
  document.head.append(Object.assign(document.createElement("link"), style));
  return [
    {
      id: "floatbook-assignments:list",
      autoStart: true,
      requires: [IDocumentManager],
      optional: [ILayoutRestorer, ...homeTabs],
      activate,
    },
  ];
}

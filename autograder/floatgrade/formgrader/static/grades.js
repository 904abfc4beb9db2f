// Shows what floatgrade adds to the replies of Formgrader's API, and the errors that it would hide.
{
  // Each page defines one of these views of a table's row.
  const rows = [
    "AssignmentUI",
    "NotebookUI",
    "StudentUI",
    "SubmissionUI",
    "SubmittedNotebookUI",
    "StudentSubmissionUI",
    "StudentSubmittedNotebookUI",
  ];
  for (const { prototype } of rows.map((name) => window[name]).filter(Boolean)) {
    const { render } = prototype;
    prototype.render = function () {
      render.call(this);
      const remark = this.model.get("remark");
      if (remark) this.$("td.score, td.avg-score").append($("<p class='remark'>").text(remark));
    };
  }

  const parsed = (reply) => {
    try {
      return JSON.parse(reply.responseText);
    } catch {
      return {};
    }
  };

  const dateSaved = (reply) => {
    const { log, message } = parsed(reply);
    if (reply.status === 200) {
      // The dialog is still fading, and Bootstrap shows one at a time.
      const showLog = () => createLogModal("success-modal", "Saved", "", log);
      if (log && $(".modal").length) $(".modal").last().one("hidden.bs.modal", showLog);
      else if (log) showLog();
      return;
    }
    const problem = message ?? "It was not saved. Reload the page and try again.";
    const dialog = $("#edit-assignment-modal");
    if (dialog.length) {
      dialog.find("button.save").text("Save");
      dialog.find(".alert").remove();
      dialog.find(".modal-body").prepend($("<p class='alert alert-danger'>").text(problem));
    } else {
      // The table already has a row for the new assignment, which does not exist.
      const error = createLogModal("error-modal", "Not saved", problem);
      error.on("hidden.bs.modal", () => location.reload());
    }
  };

  const markFailed = (reply) => {
    const problem =
      reply.status === 404
        ? "This answer has changed since the page was loaded. Reload it, and mark it again."
        : "Your last change was not saved. Reload the page, and make it again.";
    if (!$("#error-modal").length) createLogModal("error-modal", "Not saved", problem);
  };

  $(document).ajaxComplete((_, reply, { type, url }) => {
    if (type !== "PUT") return;
    if (url.includes("/api/assignment/")) dateSaved(reply);
    else if (/\/api\/(grade|comment)\//.test(url) && reply.status !== 200) markFailed(reply);
  });

  $(document).on("show.bs.modal", ({ target }) => {
    const label = $(target).find(".modal-timezone, .timezone").closest("td").prev();
    label.text("Time zone, such as Europe/Paris");
  });
}

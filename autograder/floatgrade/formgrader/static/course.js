// Shows a command's output as it comes, and the page afresh when the command has ended.
const run = document.querySelector("#run[data-state=running]");

async function follow() {
  const reply = await fetch(run.dataset.progress, {
    headers: { "X-XSRFToken": document.querySelector("[name=_xsrf]")?.value },
  }).catch(() => null);
  if (reply) {
    // If the server refuses, as after logging out, its own page says why.
    const progress = reply.ok ? await reply.json().catch(() => null) : null;
    if (!progress?.running) return location.replace(run.dataset.page);
    run.querySelector("pre").textContent = progress.output;
  }
  setTimeout(follow, 500);
}

if (run) follow();

// A double click would post twice, and be told that the first is still running.
let posted = false;
document.addEventListener("submit", (event) => {
  if (posted) event.preventDefault();
  posted = true;
});

// JupyterLab's frame allows neither downloads nor new tabs, so its own page follows such links.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[target], a[download]");
  if (!link || window === window.top) return;
  event.preventDefault();
  window.top.document.importNode(link).click();
});

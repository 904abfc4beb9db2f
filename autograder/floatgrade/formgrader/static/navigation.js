// Adds the Course page, JupyterLab and Log Out to the sidebar, and names the browser's tab.
{
  const sidebar = document.querySelector(".nav-stacked");
  sidebar.prepend(document.getElementById("first-in-sidebar").content);
  // In a JupyterLab tab, JupyterLab is already around the page.
  if (window === window.top) sidebar.append(document.getElementById("last-in-sidebar").content);
  document.title = `${document.querySelector(".col-md-8 h1").textContent} · Formgrader`;
}

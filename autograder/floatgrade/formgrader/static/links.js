// Formgrader's own `linkTo` starts its links at the site's root, and so misses a hub's /user/NAME.
// In a JupyterLab tab it sends JupyterLab a message instead, which works.
if (window === window.top) {
  const { server } = document.currentScript.dataset;
  window.linkTo = (_kind, path) => (_index, link) => {
    link.href = `${server}/lab/tree/${path.split("/").map(encodeURIComponent).join("/")}`;
    link.target = "_blank";
    return link;
  };
}

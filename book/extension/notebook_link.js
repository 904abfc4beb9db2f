/**
 * Only the browser knows where the book is served, so it tells the downloaded notebook's first
 * cell where the wheel is. Without this, that cell asks for the file.
 * @param {string} wheel its path from this page
 */
export function addressNotebook(wheel) {
  const link = document.querySelector("a.fb-download");
  if (!location.protocol.startsWith("http")) return;
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const call = (address) =>
      JSON.stringify(`install_floatbook(address=${JSON.stringify(address)})`);
    const save = document.createElement("a");
    save.download = link.pathname.split("/").at(-1);
    save.href = link.href;
    const response = await fetch(link.href).catch(() => null);
    if (response?.ok) {
      const address = new URL(wheel, location.origin + location.pathname).href;
      const text = (await response.text()).replace(call(""), () => call(address));
      save.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    }
    save.click();
  });
}

// A notebook's first cell installs the package from the site. If the build was not told the site's
// address, the browser knows it, and writes it into the notebook as it is downloaded.
(() => {
  const site = new URL("..", document.currentScript.src).href.replace(/\/$/, "");
  const inJson = (text) => JSON.stringify(text).slice(1, -1);

  // The live cells' download starts from this text too.
  window.fetchNotebook = async (notebook) => {
    const reply = await fetch(notebook);
    if (!reply.ok) throw new Error(reply.statusText);
    const call = (address) => inJson(`, site=${JSON.stringify(address)}, git=`);
    return (await reply.text()).replace(call(""), () => call(site));
  };

  async function download(link) {
    const notebook = await window.fetchNotebook(link.href);
    const href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
    Object.assign(document.createElement("a"), { href, download: link.pathname.split("/").pop() }).click();
  }

  if (!site.startsWith("http")) return; // a page opened from disk may not fetch
  document.addEventListener("click", (event) => {
    const link = event.target.closest?.('a[href$=".ipynb"]');
    if (!link?.href.startsWith(`${site}/_sources/`)) return;
    event.preventDefault();
    download(link).catch(() => location.assign(link.href));
  });
})();

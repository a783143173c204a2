const DOUBTS = {
  silent: (served) => `The ${served ? "server does not answer" : "kernel is busy or has stopped"}, so the results may not fit the controls.`,
  lost: () => "The connection to the server is lost, so the results are out of date. Reconnecting…",
};

export function render({ model, el }) {
  el.innerHTML = `
    <header>
      <h1>pde<span>id</span></h1>
      <nav role="tablist"></nav>
      <button id="link">Copy link</button>
      <button id="python">Copy as Python</button>
      <button id="theme"></button>
    </header>
    <div class="notices">
      <div class="notice" role="alert"><button aria-label="Dismiss">✕</button><span></span></div>
      <div class="doubt" role="alert" hidden></div>
    </div>
    <main role="tabpanel"></main>
    <dialog>
      <form method="dialog"><span role="status"></span><button>Close</button></form>
      <textarea readonly aria-label="The copied text"></textarea>
    </dialog>`;
  const find = (selector) => el.querySelector(selector);
  const follow = (name, show) => (model.on(name, show), show());
  find("main").append(model.get_child("body"));

  // Bokeh's slider handles have no name for a screen reader.
  el.addEventListener("focusin", (event) => {
    const [handle] = event.composedPath();
    const title = handle.closest(".bk-input-group")?.querySelector(".bk-slider-title");
    if (title) handle.ariaLabel = title.textContent.split(":")[0];
  });

  const names = Object.keys(model.titles);
  const tabs = names.map((name, index) => {
    const tab = Object.assign(document.createElement("button"), { role: "tab", textContent: model.titles[name] });
    tab.onclick = () => model.send_msg({ tab: name });
    tab.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) tabs.at((index + step) % tabs.length).focus();
    };
    return tab;
  });
  find("nav").append(...tabs);
  follow("tab", () => tabs.forEach((tab, index) => (tab.ariaSelected = names[index] === model.tab)));

  follow("notice", () => {
    find(".notice span").textContent = model.notice;
    find(".notice").hidden = !model.notice;
  });
  find(".notice button").onclick = () => model.send_msg({ dismiss: true });

  function report(doubt) {
    if (find("main").inert) return;
    Object.assign(find(".doubt"), { hidden: !doubt, textContent: DOUBTS[doubt]?.(model.served) ?? "" });
    find("main").classList.toggle("stale", !!doubt);
    find("main").inert = find("nav").inert = doubt === "lost"; // A change could go nowhere.
  }
  watchAnswers(model, el, report);

  function copy(text) {
    Object.assign(find("textarea"), { value: text, rows: Math.min(24, text.split("\n").length + 1) });
    find("dialog").showModal();
    find("textarea").select();
    // The newer clipboard interface is missing on plain HTTP, which is how a class is often served.
    const copied = document.execCommand("copy");
    find("dialog span").textContent = copied ? "Copied to the clipboard" : "Press Ctrl+C or ⌘C to copy";
  }
  // A notebook may show one dashboard twice: only the one that asked opens its dialog.
  let asked = false;
  find("#python").onclick = () => ((asked = true), model.send_msg({ python: true }));
  model.on("msg:custom", ({ python }) => python && asked && ((asked = false), copy(python)));
  find("#link").onclick = () => copy(location.href);
  find("#link").hidden = !model.served;
  if (model.served) follow("query", () => history.replaceState(null, "", model.query));

  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => {
    const lab = document.body.dataset.jpThemeLight;
    return model.theme === "auto" ? (lab ? lab === "false" : system.matches) : model.theme === "dark";
  };
  function showTheme() {
    find("#theme").textContent = isDark() ? "Light" : "Dark";
    if (document.body.hasAttribute("data-pde-dark") === isDark()) return;
    document.body.toggleAttribute("data-pde-dark", isDark());
    for (const view of Bokeh.index.all_views()) view.request_repaint?.();
    window.dispatchEvent(new Event("pde-theme"));
  }
  follow("theme", showTheme);
  system.onchange = showTheme;
  const labTheme = new MutationObserver(showTheme);
  labTheme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  model.on("remove", () => (labTheme.disconnect(), (system.onchange = null)));
  find("#theme").onclick = () => model.send_msg({ theme: isDark() ? "light" : "dark" });
  find("#theme").hidden = !model.served;

  if (model.served) {
    reloadOnceServed(model, report);
    // Panel's page has no such tag, and a phone would shrink a desktop's layout.
    document.head.insertAdjacentHTML("beforeend", '<meta name="viewport" content="width=device-width, initial-scale=1">');
  } else askForContent(model);
}

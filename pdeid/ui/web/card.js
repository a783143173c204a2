export function render({ model, el }) {
  el.innerHTML = `
    <div class="bar" role="progressbar" aria-label="Progress"></div>
    <header><h2></h2><span class="note"></span></header>
    <span class="badge"></span>
    <p class="message" role="alert"></p>
    <div class="content"></div>`;
  const find = (selector) => el.querySelector(selector);
  find(".content").append(model.get_child("content"));

  function show() {
    Object.assign(el, { role: "region", ariaLabel: model.title, ariaBusy: model.running });
    el.classList.toggle("stale", model.stale);
    find("h2").textContent = model.title;
    find(".note").textContent = model.note;
    find(".message").textContent = model.message;
    find(".badge").textContent = model.running ? "Updating…" : "Out of date";
    const percent = Math.round(100 * model.progress);
    Object.assign(find(".bar"), { hidden: !model.running, ariaValueNow: percent });
    find(".bar").style.width = `${Math.max(percent, 4)}%`;
  }
  model.on(["title", "note", "running", "progress", "stale", "message"], show);
  show();
}

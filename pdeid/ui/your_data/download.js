export function render({ model, el }) {
  const buttons = model.kinds.map((kind) => {
    const button = Object.assign(document.createElement("button"), { textContent: kind });
    button.onclick = () => (asked.add(kind), model.send_msg(kind));
    return button;
  });
  el.append(...buttons);
  const asked = new Set(); // A notebook may show one dashboard twice.

  function show() {
    buttons.forEach((button, index) => {
      button.disabled = !model.possible.includes(model.kinds[index]);
      button.ariaBusy = model.wanted.includes(model.kinds[index]);
    });
  }
  model.on(["possible", "wanted"], show);
  show();

  model.on("msg:custom", ({ kind, name, content }) => {
    if (!asked.delete(kind)) return;
    const href = URL.createObjectURL(new Blob([content]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

export function render({ model, el, view }) {
  el.innerHTML = `<div class="window"><i></i></div><button tabindex="-1" aria-hidden="true" hidden>More ▾</button>`;
  const [pane, prop, more] = el.querySelectorAll(".window, i, button");
  const content = model.get_child("content");
  pane.prepend(content);

  function follow() {
    const bottom = pane.scrollTop + pane.clientHeight;
    more.hidden = content.offsetHeight - bottom < 20;
    // Bokeh empties a layout for an instant as it changes it. Without a prop the pane would fall back to its top.
    prop.style.height = `${Math.min(bottom, content.offsetHeight)}px`;
  }

  // The part may still be growing, so it is kept in view until the reader does something else.
  let wanted = null;
  function reveal() {
    const part = wanted && [...view.views.all_views()].find((each) => each.model.tags.includes(wanted));
    if (part) {
      // Only this pane moves: scrollIntoView would also drag a notebook away from the cell that is running.
      const [inner, outer] = [part.el, pane].map((element) => element.getBoundingClientRect());
      pane.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
    }
    follow();
  }

  const sizes = new ResizeObserver(reveal);
  for (const each of [pane, content]) sizes.observe(each);
  model.on("remove", () => sizes.disconnect());
  model.on("msg:custom", (tag) => ((wanted = tag), requestAnimationFrame(reveal)));
  for (const action of ["wheel", "pointerdown", "keydown"]) el.addEventListener(action, () => (wanted = null), { passive: true });
  pane.onscroll = follow;
  more.onclick = () => pane.scrollBy({ top: 0.8 * pane.clientHeight, behavior: "smooth" });
}

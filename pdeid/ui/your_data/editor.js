const make = (name, properties, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};

// The library points at a mistake with a line of carets under the text. Here that place is marked.
function pointing(problem) {
  const [sentence, text, carets] = problem.split("\n");
  if (carets === undefined) return [sentence];
  const [letters, start, stop] = [[...text], carets.indexOf("^"), carets.length];
  const part = (...range) => letters.slice(...range).join("");
  return [make("code", {}, part(2, start), make("mark", {}, part(start, stop) || " "), part(stop)), sentence];
}

export function render({ model, el }) {
  el.innerHTML = `
    <form>
      <textarea aria-label="Equation" rows="1" spellcheck="false" autocapitalize="off" autocorrect="off"
        enterkeyhint="go" placeholder="such as u_t = D*lap(u) - k*u"></textarea>
      <button>Fit</button>
    </form>
    <div class="typeset" aria-label="Typeset equation" role="math"></div>
    <p role="alert"></p>
    <div class="chips" role="group" aria-label="Terms"></div>
    <ol aria-label="Equations, best first"></ol>`;
  const [form, box, submit, typeset, problem, chips, ranking] = el.querySelectorAll("form, textarea, button, div, p, ol");
  box.maxLength = model.longest;
  const inLines = (text) => text.split(/[;\n]/).map((line) => line.trim()).filter(Boolean).join("\n");
  const edited = () => inLines(box.value) !== inLines(model.text);
  let all = false;

  function grow() {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  }

  // Until the answer to the last key comes, the one before it stays.
  function showDraft() {
    const typing = edited(), { text, latex, problem: fault } = model.draft;
    submit.classList.toggle("due", typing);
    if (typing && box.value.trim() && text !== box.value) return;
    const answered = typing && text === box.value, wrong = answered ? fault : !typing && model.problem;
    problem.replaceChildren(...(wrong ? pointing(wrong) : []));
    box.ariaInvalid = !!wrong;
    typeset.classList.toggle("behind", !!wrong);
    if (!answered) typeset.replaceChildren();
    else if (latex) window.katex.render(`\\displaystyle ${latex}`, typeset, { throwOnError: false });
  }

  function showText() {
    box.value = inLines(model.text);
    grow();
    showDraft();
    showRanking();
  }

  const fit = (text) => (text === model.text || !text ? showText() : null, model.send_msg({ fit: text }));

  function showChips() {
    const focused = [...chips.querySelectorAll("button")].find((each) => each.matches(":focus"))?.name;
    const rows = model.chips.map(([field, own]) => {
      const buttons = own.filter(({ on, usual }) => all || on || usual).map(({ label, words, on, leads_to }) =>
        make("button", { innerHTML: label, title: words, name: field + label, ariaPressed: on, disabled: !leads_to, onclick: () => fit(leads_to) }));
      return make("div", {}, ...(model.chips.length > 1 ? [make("b", {}, `${field}:`)] : []), ...buttons);
    });
    const more = { className: "more", name: "more", ariaExpanded: all, onclick: () => ((all = !all), showChips()) };
    rows.at(-1)?.append(make("button", more, all ? "fewer" : "more…"));
    chips.replaceChildren(...rows);
    [...chips.querySelectorAll("button")].find(({ name }) => name === focused)?.focus();
  }

  function showRanking() {
    const focused = ranking.querySelector(":focus")?.name;
    ranking.replaceChildren(...model.ranking.map(({ equation, html, holds, note }) => {
      const row = { name: equation, ariaCurrent: equation === model.text, onclick: () => fit(equation) };
      const parts = [make("span", { innerHTML: html }), make("small", { className: holds ? "" : "fails" }, note)];
      return make("li", {}, make("button", row, ...parts));
    }));
    [...ranking.querySelectorAll("button")].find(({ name }) => name === focused)?.focus();
  }

  box.oninput = () => (grow(), showDraft(), box.value.trim() && model.send_msg({ draft: box.value }));
  box.onkeydown = (event) => {
    if (event.key === "Escape") showText();
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), form.requestSubmit();
    event.stopPropagation(); // A notebook has its own uses for these keys.
  };
  form.onsubmit = (event) => (event.preventDefault(), fit(box.value.trim()));
  form.dataset.lmSuppressShortcuts = true;

  const width = new ResizeObserver(grow);
  width.observe(form.parentNode);
  model.on("remove", () => width.disconnect());
  model.on("text", showText);
  model.on(["draft", "problem"], showDraft);
  model.on("chips", showChips);
  model.on("ranking", showRanking);
  showText();
  showChips();
}

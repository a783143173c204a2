const PIECE = 4 * 2 ** 20; // Under the limit on one message, in a server and in JupyterLab.

async function entriesOf(folder) {
  const reader = folder.createReader(), entries = [];
  // A folder is listed a hundred entries at a time.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) entries.push(...batch);
  return entries.filter(({ name }) => !name.startsWith("."));
}

// The files among these entries. With none, a single folder is opened: several could each hold another run.
async function filesAmong(entries) {
  const files = entries.filter((entry) => entry.isFile);
  if (!files.length && entries.length === 1) return filesAmong(await entriesOf(entries[0]));
  const opened = files.map((entry) => new Promise((resolve, reject) => entry.file(resolve, reject)));
  return [await Promise.all(opened), entries.length - files.length];
}

export function render({ model, el }) {
  el.innerHTML = `
    <label><input type="file"><b></b><span></span><progress hidden></progress></label>
    <p role="alert"></p>`;
  const [zone, input, prompt, hint, bar, problem] = el.querySelectorAll("label, input, b, span, progress, p");
  input.multiple = model.role !== "reference";
  el.classList.toggle("small", model.role !== "data");
  let sending = null;

  function show() {
    input.ariaLabel = prompt.textContent = model.prompt;
    hint.textContent = model.busy ? "Reading…" : model.hint;
    problem.textContent = model.problem;
    bar.hidden = !sending;
    hint.hidden = !!sending;
    el.ariaBusy = !!sending || model.busy;
  }

  function send(files, folders = 0) {
    sending = { ticket: Math.random(), stream: new Blob(files) };
    bar.value = 0;
    show();
    model.send_msg({ ticket: sending.ticket, folders, files: files.map(({ name, size }) => [name, size]) });
  }

  model.on("msg:custom", async ({ ticket, wanted }) => {
    if (ticket !== sending?.ticket) return;
    if (wanted === null) return (sending = null), show();
    bar.value = wanted / sending.stream.size;
    try {
      model.send_msg({ ticket, piece: await sending.stream.slice(wanted, wanted + PIECE).arrayBuffer() });
    } catch {
      model.send_msg({ ticket, piece: null }); // The file changed or went away.
    }
  });

  input.onchange = () => (input.files.length && send([...input.files]), (input.value = ""));
  zone.ondragover = (event) => (event.preventDefault(), event.stopPropagation(), zone.classList.add("over"));
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = async (event) => {
    event.preventDefault();
    event.stopPropagation();
    zone.classList.remove("over");
    const files = [...event.dataTransfer.files];
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    if (entries.some((entry) => entry?.isDirectory)) send(...(await filesAmong(entries)));
    else send(files);
  };
  model.on(["prompt", "hint", "problem", "busy"], show);
  show();
}

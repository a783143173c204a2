// Whether the screen still speaks for Python. `report` gets "", "silent" or "lost".
const PATIENCE = 3000; // Milliseconds that an action may go unanswered.
const RETRY = 1000;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A busy kernel and a dead network close no socket. So each action is followed by a ping, which waits in line with it.
function watchAnswers(model, el, report) {
  let ping = null, timer;
  function send() {
    if (ping) return model.send_msg({ ping });
    model.send_msg({ ping: (ping = Math.random()) });
    timer = setTimeout(() => report("silent"), PATIENCE);
  }
  for (const action of ["pointerup", "keyup", "input"]) el.addEventListener(action, send);
  model.on("msg:custom", ({ pong }) => pong === ping && ((ping = null), clearTimeout(timer), report("")));
}

// The address holds the screen. With the session's id, a server that still has the session keeps its uploads too.
function reloadOnceServed(model, report) {
  model.document.on_event("connection_lost", async () => {
    report("lost");
    const answers = () =>
      fetch("static/js/bokeh.min.js", { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(10 * RETRY) })
        .then(({ status }) => status < 500, () => false);
    do await sleep(RETRY);
    while (!(await answers()));
    location.replace(`${model.query}&bokeh-session-id=${encodeURIComponent(model.session)}`);
  });
}

// A notebook drops what is sent before both the cell and its kernel are there, so the cell asks until it is heard.
function askForContent(model) {
  const drawn = Math.random(), comm = commOf(model);
  let asking = true;
  if (comm) ignoreEchoes(comm);
  model.on("remove", () => (asking = false));
  model.on("msg:custom", ({ welcome, current }) => {
    if (welcome !== drawn) return;
    asking = false;
    model.data.setv(current, { sync: false }); // A saved notebook has these as they first were.
  });
  model.on("after_render", async () => {
    while (asking) {
      model.send_msg({ drawn });
      await sleep(PATIENCE);
      if (asking && comm) reopen(comm);
    }
  });
}

const FRAME_RATE = 30;
const SHORTEST_LOOP = 3; // Seconds: a movie of few frames plays more slowly.
// The colour scale goes to the right of a picture or below it, whichever leaves the picture larger.
const MARGINS = [{ left: 46, right: 68, bottom: 34 }, { left: 36, right: 14, bottom: 62, below: true }];
// Pictures narrower than this give up their axes, and keep only their colour scales.
const TINY = 96, BARE = { left: 5, right: 5, bottom: 28, below: true, bare: true };
const CHART = { left: 52, right: 18, bottom: 34 };

// The fewest digits, from three, that tell both ends of a range apart.
function labeller(low, high) {
  const lost = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low));
  const digits = 3 + (Number.isFinite(lost) ? Math.min(12, Math.max(0, Math.floor(lost))) : 0);
  return (value) => {
    const rounded = Number(value.toPrecision(digits));
    const plain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
    return (plain ? String(rounded) : rounded.toExponential()).replace("-", "−");
  };
}

// A movie with a bitmap to draw its frames in. The level past the palette's end stays transparent.
function unpack(movie) {
  const floats = (bytes) => new Float64Array(bytes);
  if (movie.series) {
    const series = movie.series.map((one) => ({ ...one, values: one.values.map(floats) }));
    return { ...movie, series, positions: floats(movie.positions) };
  }
  const colours = movie.colours.match(/.{6}/g);
  const rgba = new Uint8Array(1024);
  colours.forEach((hex, level) => rgba.set([...hex.match(/../g).map((pair) => parseInt(pair, 16)), 255], 4 * level));
  const image = new ImageData(movie.x.count, movie.y.count);
  const bitmap = new OffscreenCanvas(image.width, image.height);
  const arrows = floats(movie.arrows ?? 0);
  return { ...movie, colours, image, bitmap, arrows, levels: new Uint8Array(movie.levels), palette: new Uint32Array(rgba.buffer) };
}

// The largest picture with true proportions that fits a cell. Slivers are widened to stay readable.
function place(movie, cell, margin) {
  const top = movie.title ? 24 : 8;
  if (movie.series) margin = CHART;
  const room = [cell.w - margin.left - margin.right, cell.h - top - margin.bottom];
  const within = (most, ratio) => Math.min(most, Math.max(1 / most, ratio || 1));
  const toScale = !movie.series && movie.x.name !== "t" && movie.y.name !== "t";
  const ratio = toScale ? within(4, (movie.x.high - movie.x.low) / (movie.y.high - movie.y.low)) : within(2, Math.max(room[0] / room[1], movie.series ? 1 : 0));
  const w = Math.floor(Math.max(10, Math.min(room[0], room[1] * ratio)));
  const h = Math.floor(w / ratio);
  const [x, y] = [cell.x + margin.left + (room[0] - w) / 2, cell.y + top + (room[1] - h) / 2].map(Math.round);
  return { x, y, w, h, margin, spare: room[0] - w };
}

// The movies' places, in as many columns as makes them largest.
function arrange(movies, width, height, columns) {
  const size = (places) => Math.min(...places.map(({ w, h }) => w * h));
  function best(margins) {
    const layouts = (columns ? [columns] : movies.map((_, k) => k + 1)).flatMap((across) => {
      const w = width / across, h = height / Math.ceil(movies.length / across);
      const cell = (index) => ({ x: w * (index % across), y: h * Math.floor(index / across), w, h });
      return margins.map((margin) => movies.map((movie, index) => place(movie, cell(index), margin)));
    });
    return layouts.sort((a, b) => size(b) - size(a))[0];
  }
  const places = movies.length ? best(MARGINS) : [];
  return movies.length > 1 && !movies[0].series && Math.max(places[0].w, places[0].h) < TINY ? best([BARE]) : places;
}

// Grid points lie at the pixels' centres.
const toShare = (axis, value) => (0.5 + ((axis.count - 1) * (value - axis.low)) / (axis.high - axis.low || 1)) / axis.count;
const fromShare = (axis, share) =>
  axis.low + (axis.high - axis.low) * Math.min(1, Math.max(0, (share * axis.count - 0.5) / (axis.count - 1 || 1)));

function toScreen({ x, y, at }, [px, py]) {
  const up = toShare(y, py);
  return [at.x + at.w * toShare(x, px), at.y + at.h * (y.down ? up : 1 - up)];
}

function toField({ x, y, at }, { offsetX, offsetY }) {
  const down = (offsetY - at.y) / at.h;
  return [fromShare(x, (offsetX - at.x) / at.w), fromShare(y, y.down ? down : 1 - down)];
}

function drawAxes(pen, movie, style) {
  const { x, y, at, limits, colours } = movie;
  const write = (text, px, py, align, room) => ((pen.textAlign = align), pen.fillText(text, px, py, room));
  pen.textBaseline = "middle";
  pen.fillStyle = style.color;
  pen.font = `600 14px ${style.fontFamily}`;
  const { below, left: beside, right, bare } = at.margin;
  write(movie.title, at.x + at.w / 2, at.y - 12, "center", at.w + at.spare + 2 * Math.min(beside, right) + (bare ? -4 : 10));
  pen.font = `13px ${style.fontFamily}`;
  for (const end of bare ? [] : ["low", "high"]) {
    const [px, py] = toScreen(movie, [x[end], y[end]]);
    write(labeller(x.low, x.high)(x[end]), px, at.y + at.h + 11, "center");
    write(labeller(y.low, y.high)(y[end]), at.x - 5, py, "right", at.margin.left - 5);
  }
  if (!bare) {
    write(x.label, at.x + at.w / 2, at.y + at.h + (at.w > 200 ? 16 : 25), "center");
    pen.save();
    pen.translate(at.x - 20, at.y + at.h / 2);
    pen.rotate(-Math.PI / 2);
    write(y.label, 0, 0, "center");
    pen.restore();
  }
  if (movie.series) return drawChart(pen, movie, style);
  const wider = Math.min(at.spare, Math.max(0, 110 - at.w)); // So that both ends of a small scale can be read.
  const [left, top, w, h] = below ? [at.x - wider / 2, at.y + at.h + (bare ? 3 : 35), at.w + wider, 8] : [at.x + at.w + 7, at.y, 10, at.h];
  for (const share of below ? [0, 1] : [0, 0.5, 1]) {
    const label = labeller(...limits)(limits[0] + share * (limits[1] - limits[0]));
    if (below) write(label, left + share * w, top + 17, share ? "right" : "left", w / 2);
    else write(label, left + 14, top + h - 5 - share * (h - 10), "left", right - 22);
  }
  const bar = pen.createLinearGradient(left, top + h, ...(below ? [left + w, top + h] : [left, top]));
  colours.forEach((hex, level) => bar.addColorStop(level / (colours.length - 1), `#${hex}`));
  pen.fillStyle = bar;
  pen.fillRect(left, top, w, h);
}

function drawChart(pen, chart, style) {
  const { at, positions, series } = chart;
  Object.assign(pen, { strokeStyle: style.getPropertyValue("--pde-line"), lineWidth: 1 }).strokeRect(at.x, at.y, at.w, at.h);
  for (const { kind, colour, values } of series) {
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 2, globalAlpha: { line: 1, dots: 0.6, band: 0.25 }[kind] });
    const point = (k, side = 0) => toScreen(chart, [positions[k], values[side][k]]);
    pen.beginPath();
    // A path skips what is not a number, so each step is drawn on its own, and gaps stay gaps.
    positions.forEach((_, k) => {
      if (kind === "dots") pen.moveTo(...point(k)), pen.arc(...point(k), positions.length < 60 ? 3 : 1.6, 0, 2 * Math.PI);
      else if (Number.isFinite(values[0][k] + values[0][k + 1])) {
        pen.moveTo(...point(k));
        pen.lineTo(...point(k + 1));
        if (kind === "band") pen.lineTo(...point(k + 1, 1)), pen.lineTo(...point(k, 1));
      }
    });
    kind === "line" ? pen.stroke() : pen.fill();
  }
  Object.assign(pen, { globalAlpha: 1, textAlign: "right" });
  series.filter(({ name }) => name && at.w > 120).forEach(({ name, colour }, row) => {
    Object.assign(pen, { fillStyle: colour }).fillText(name, at.x + at.w - 4, at.y + 10 + 14 * row, at.w - 8);
  });
}

function drawArrows(pen, movie) {
  pen.beginPath();
  for (let k = 0; k < movie.arrows.length; k += 4) {
    const [x, y, across, up] = movie.arrows.subarray(k, k + 4);
    const [[x0, y0], [x1, y1]] = [-0.5, 0.5].map((half) => toScreen(movie, [x + half * across, y + half * up]));
    for (const [along, aside] of [[1, 0], [0.35, 0.2], [0.35, -0.2]]) {
      pen.moveTo(x1, y1);
      pen.lineTo(x1 - along * (x1 - x0) + aside * (y1 - y0), y1 - along * (y1 - y0) - aside * (x1 - x0));
    }
  }
  Object.assign(pen, { strokeStyle: "#000", lineWidth: 1.2 }).stroke();
}

// What lies under the pointer, as finely as the colours tell it.
function reading(movie, frame, event) {
  const { x, y, at, levels, limits, colours } = movie;
  const inside = (offset, length) => offset >= 0 && offset < length;
  if (!inside(event.offsetX - at.x, at.w) || !inside(event.offsetY - at.y, at.h)) return "";
  const [px, py] = toField(movie, event), index = (axis, value) => Math.floor(toShare(axis, value) * axis.count);
  const across = `${x.name} = ${labeller(x.low, x.high)(px)}`, up = labeller(y.low, y.high)(py);
  if (movie.series) return `${across}: ${up}`;
  const share = levels[(frame * y.count + index(y, py)) * x.count + index(x, px)] / (colours.length - 1);
  return `${across}, ${y.name} = ${up}: ${share > 1 ? "no value" : labeller(...limits)(limits[0] + share * (limits[1] - limits[0]))}`;
}

function drawFrame(pen, movie, frame) {
  const { image, bitmap, levels, palette, at } = movie;
  const pixels = new Uint32Array(image.data.buffer);
  for (let row = 0; row < image.height; row++) {
    const from = frame * pixels.length + image.width * (movie.y.down ? row : image.height - 1 - row);
    for (let column = 0; column < image.width; column++) pixels[row * image.width + column] = palette[levels[from + column]];
  }
  bitmap.getContext("2d").putImageData(image, 0, 0);
  pen.clearRect(at.x, at.y, at.w, at.h);
  pen.drawImage(bitmap, at.x, at.y, at.w, at.h);
  if (movie.arrows.length) drawArrows(pen, movie);
}

function drawPath(pen, movie, points) {
  const { x, y, w, h } = movie.at;
  pen.save();
  pen.beginPath();
  pen.rect(x, y, w, h);
  pen.clip();
  pen.beginPath();
  points.forEach((point) => pen.lineTo(...toScreen(movie, point)));
  for (const [strokeStyle, lineWidth] of [["#000", 4], ["#fff", 2]]) {
    Object.assign(pen, { strokeStyle, lineWidth, lineCap: "round" }).stroke();
  }
  pen.restore();
}

const outline = ([x0, x1, y0, y1]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]];
const boxOf = (points) => [0, 1].flatMap((axis) => [points[0][axis], points.at(-1)[axis]].sort((a, b) => a - b));

export function render({ model, el }) {
  el.innerHTML = `
    <div class="screen"><canvas role="img"></canvas></div>
    <footer>
      <button class="finger" aria-pressed="false">Draw</button>
      <div class="controls"><button></button><input type="range" value="0" aria-label="Frame"><output aria-live="off"></output></div>
      <button class="enlarge" aria-label="Full screen" title="Full screen"></button>
    </footer>`;
  const [canvas, finger, controls, button, slider, clock, enlarge] = el.querySelectorAll("canvas, .controls, button, input, output");
  const pen = canvas.getContext("2d");
  let movies = [], times = [0], unit = "", frame = 0, dragged = null, visible = false, request = 0, due = 0;

  const frameOf = (movie) => Math.round((frame * (movie.times.length - 1)) / (times.length - 1 || 1));

  function draw() {
    pen.imageSmoothingEnabled = model.smooth;
    for (const movie of movies.filter(({ series }) => !series)) {
      drawFrame(pen, movie, frameOf(movie));
      if (movie.x.name !== movies[0].x.name || movie.y.name !== movies[0].y.name) continue;
      const box = dragged && model.tool === "box" ? boxOf(dragged) : model.box;
      if (box.length) drawPath(pen, movie, outline(box));
      if (dragged && model.tool === "brush") drawPath(pen, movie, dragged);
    }
    slider.value = frame;
    clock.value = `t = ${labeller(times[0], times.at(-1))(times[frame])} ${unit}`;
  }

  function layOut() {
    const { clientWidth: width, clientHeight: height } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const places = arrange(movies, width, height, model.columns);
    movies.forEach((movie, index) => {
      movie.at = places[index];
      drawAxes(pen, movie, getComputedStyle(el));
    });
    draw();
  }

  function load() {
    movies = model.movies.map(unpack);
    const longest = movies.reduce((best, movie) => (movie.times.length >= best.times.length ? movie : best), { times: [0] });
    [times, unit] = [longest.times, longest.time_unit ?? ""];
    frame = model.playing ? 0 : Math.min(frame, times.length - 1);
    slider.max = times.length - 1;
    controls.hidden = times.length < 2;
    canvas.ariaLabel = movies.map(({ title, limits }) => `${title || "Movie"}, from ${limits.map(labeller(...limits)).join(" to ")}`).join("; ");
    layOut();
    play();
  }

  function tick(now) {
    request = requestAnimationFrame(tick);
    if (now < due - 2) return;
    const interval = 1000 / Math.min(FRAME_RATE, times.length / SHORTEST_LOOP);
    if (due) frame = (frame + 1) % times.length;
    due = (now - due > interval ? now : due) + interval;
    draw();
  }

  function play() {
    cancelAnimationFrame(request);
    button.textContent = model.playing ? "Pause" : "Play";
    due = 0;
    if (model.playing && visible && times.length > 1) request = requestAnimationFrame(tick);
  }

  button.onclick = () => (model.playing = !model.playing);
  enlarge.hidden = !model.enlarges || !document.fullscreenEnabled;
  enlarge.onclick = () => (el.matches(":fullscreen") ? document.exitFullscreen() : el.requestFullscreen());
  slider.oninput = () => ((model.playing = false), (frame = slider.valueAsNumber), draw());

  // A swipe scrolls the page, until one asks to draw.
  const fingerDraws = () => finger.ariaPressed === "true";
  finger.onclick = () => (finger.ariaPressed = !fingerDraws());
  canvas.onpointercancel = () => ((dragged = null), draw());
  canvas.onpointerdown = (event) => {
    if (model.tool === "none" || !movies.length || (event.pointerType === "touch" && !fingerDraws())) return;
    canvas.setPointerCapture(event.pointerId);
    dragged = [toField(movies[0], event)];
  };
  canvas.onpointermove = (event) => {
    canvas.title = movies.map((movie) => reading(movie, frameOf(movie), event)).join("");
    if (dragged) dragged.push(toField(movies[0], event)), draw();
  };
  canvas.onpointerup = () => {
    if (!dragged) return;
    const points = dragged;
    dragged = null;
    if (model.tool === "brush") model.stroke = points;
    else model.box = points.length > 2 ? boxOf(points) : [];
    draw();
  };

  const showTool = () => el.classList.toggle("drawable", model.tool !== "none");
  const size = new ResizeObserver(layOut);
  const sight = new IntersectionObserver((entries) => ((visible = entries.at(-1).isIntersecting), play()));
  for (const observer of [size, sight]) observer.observe(canvas);
  window.addEventListener("pde-theme", layOut);
  model.on("movies", load);
  model.on("columns", layOut);
  model.on("playing", play);
  model.on(["box", "smooth"], draw);
  model.on("tool", showTool);
  model.on("remove", () => {
    cancelAnimationFrame(request);
    for (const observer of [size, sight]) observer.disconnect();
    window.removeEventListener("pde-theme", layOut);
  });
  showTool();
  load();
}

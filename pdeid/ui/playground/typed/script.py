"""A typed equation's screen as lines of Python. Every text goes in by `repr`, and so stays text."""

from pdeid.ui.playground.typed.sketch import BUDGET, FRAMES, Film, Names, Sketch


def typed_script(sketch: Sketch, names: Names, film: Film | None, trial: str) -> str:
    """With no `film`, as past the budget, the lines set none, and stop at the movie."""
    starting = [f"    {key}={value!r}," for key, value in sketch.starting(names).items() if value != []]
    patched = ", ".join(f"{key}={value}" for key, value in sketch.patched.items() if value)
    with_map = f" | {{{names.map!r}: numbers[{names.map!r}] * canvas.factor({patched})}}" if names.map else ""
    times = None if names.steady else f"np.linspace(0, {sketch.until!r}, {FRAMES})"
    budget = f", budget={BUDGET}" * bool(film)
    lines = [
        "import numpy as np",
        "import pdeid",
        "from pdeid.simulation.scenery import Canvas" + ", noisy" * bool(sketch.noise),
        "",
        f"equation = {sketch.equation!r}",
        f"numbers = {sketch.numbers(names)!r}",
        f"canvas = {sketch.canvas!r}",
        *("start = canvas.start(", *starting, "    numbers=numbers,", ")"),
        f"model = pdeid.Model(equation, numbers{with_map})",
        f"u = model.simulate(start, {times}, {sketch.boundary!r}{budget})[{list(names.fields)!r}]",
    ]
    if film and film.complex_fields:
        lines.append(
            'u = u.assign({f"{name}_{key}": part(u[name]) for name in u for key, part in '
            '(("re", np.real), ("im", np.imag))}).drop_vars(u)'
        )
    if sketch.noise:
        lines.append(f"u = noisy(u, {sketch.noise!r}, seed={sketch.seed!r})")
    if film:
        terms = f", terms={film.offered!r}" * bool(film.offered)
        lines += [f"found = pdeid.identify(u{terms})", "print(found)"]
    if film and trial.strip():
        lines += [
            "",
            f"trial = pdeid.fit(u, {trial!r})",
            "print(trial.summary())  # trial.residual shows where it fails.",
        ]
    return "\n".join(lines) + "\n"

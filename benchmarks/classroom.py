"""A class on one server, on loopback: two browsers, and Bokeh clients for the rest.

Each visitor acts every ten seconds. Two in three change the Experiment tab, one time in five to a coefficient
range that no one has used. The others type an equation and upload a file in turn, each of them new.
The run stops by itself, and exits 1 on an error or on a setting in the wrong page.

python -m benchmarks.classroom [--visitors 30] [--seconds 300]
"""

import argparse
import asyncio
import itertools
import json
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import psutil
import xarray as xr

from benchmarks.bokeh_visitor import BokehVisitor
from benchmarks.dashboard import MATRIX
from benchmarks.stopwatch import fresh_server, opened, rest, timed_page, waited, watch
from benchmarks.timing import row
from pdeid.equations import EQUATIONS
from pdeid.ui.workers import IDLE_SECONDS
from testbed.driving import card, chromium

BROWSERS = 2
PAUSE = 10  # Seconds between one visitor's changes.
ARRIVAL = 1  # Seconds between one visitor's arrival and the next's.
LEAVING = IDLE_SECONDS + 15  # For the server to notice that all have left, and its spare workers too.
HELD_OUT = "Held-out equation"
# Each slider's setting and default range.
RANGES = {
    "Diffusivity c": ("diffusivity", 3, 11),
    "Wave stiffness c": ("stiffness", 100, 300),
    "Damping d": ("damping", 150, 300),
    "Péclet number |B|/c": ("peclet", 8, 16),
}
TYPED, UPLOADED = "typed equations", "uploaded files"
# Each takes a number that no one else has.
TYPINGS = (
    "u_t = D*lap(u) + {}*u*(1 - u)",
    "u_t = D*lap(u) + {}*(u - u**3)",
    "u_t = D*lap(u) - {}*u*u_x",
    "u_tt = lap(u) - {}*sin(u)",
)
DRUM = Path(__file__).parents[1] / "data" / "drum.nc"
NETCDF = threading.Lock()  # Its library is not safe in threads.
# A handle cannot be dragged to an exact value, so the widget's model is set as a drag would set it.
SET_WIDGET = """([title, value]) => {
    const widget = [...Bokeh.documents[0].all_models].find((model) => model.title === title);
    dispatchEvent(new Event("keydown"));
    widget.setv("value_throttled" in widget ? { value, value_throttled: value } : { value });
}"""


def changes(visitor):
    """Endless (label, the widget's value, the link's name, the link's value) of one visitor."""
    rng, held_out = random.Random(visitor), None
    for step in itertools.count(visitor):
        if step % 5 == 0:
            label = rng.choice(list(RANGES))
            name, low, high = RANGES[label]
            value = [low, high * rng.uniform(1, 1.3)]
            yield label, value, name, value
        else:
            held_out = rng.choice([number for number in EQUATIONS if number != held_out])
            yield HELD_OUT, str(EQUATIONS[held_out]), "held_out", held_out


def moments_of(visitor, start, seconds):
    return np.arange(start + random.Random(-visitor).uniform(0, PAUSE), start + seconds, PAUSE)


def schedule(visitor, start, seconds):
    """(moment, label, value, all that the page's link must then hold) for each change."""
    own = {"seed": 0}
    moments = moments_of(visitor, start, seconds)
    for moment, (label, value, name, setting) in zip(moments, changes(visitor), strict=False):
        own[name] = setting
        yield moment, label, value, own


def check(link, message, own):
    shown = {name: json.loads(text) for name, text in parse_qsl(link[1:]) if name != "tab"}
    assert shown == own, f"A visitor chose {own}, but their page has {shown}."
    assert not message, message


def in_browser(url, number, start, seconds):
    """The seconds that each change took, as (label, seconds)."""
    with chromium() as browser, timed_page(browser, url) as page:
        opened(page)
        watch(page, MATRIX)
        waits = []
        for moment, label, value, own in schedule(number, start, seconds):
            page.wait_for_timeout(1000 * max(0, moment - time.time()))
            page.evaluate(SET_WIDGET, [label, value])
            waits.append((label, waited(page, f"{MATRIX} first")))
            check(
                page.evaluate("location.search"),
                "".join(card(page, MATRIX).get_by_role("alert").all_inner_texts()),
                own,
            )
        page.wait_for_timeout(1000 * max(0, start + seconds - time.time()))
        return waits


def in_client(url, number, start, seconds):
    time.sleep(number * ARRIVAL)
    visitor = BokehVisitor(url)

    async def attend():
        waits = []
        for moment, label, value, own in schedule(number, start, seconds):
            await asyncio.sleep(moment - time.time())
            waits.append((label, await visitor.set(label, value)))
            check(visitor.link, visitor.message, own)
        await asyncio.sleep(start + seconds - time.time())
        return waits

    return visitor.run(attend())


def noisier_drum(rng):
    """An example's file, with noise of its own."""
    with NETCDF:
        drum = xr.load_dataset(DRUM).drop_encoding()
        for one in drum.data_vars.values():
            one.values += rng.normal(0, 0.02 * float(one.std()), one.shape)
        return bytes(drum.to_netcdf())


def with_own_work(url, number, start, seconds):
    """A client that types equations and uploads files."""
    time.sleep(number * ARRIVAL)
    visitor, rng = BokehVisitor(url, typing=True), np.random.default_rng(number)

    async def attend():
        waits = []
        for step, moment in enumerate(moments_of(number, start, seconds), number):
            await asyncio.sleep(moment - time.time())
            if step % 2:
                equation = rng.choice(TYPINGS).format(round(rng.uniform(0.5, 1), 5))
                waits.append((TYPED, await visitor.type(equation)))
                assert dict(parse_qsl(visitor.link))["equation"] == equation, visitor.link
            else:
                waits.append((UPLOADED, await visitor.upload(f"{number}-{step}.nc", noisier_drum(rng))))
                assert "example=own" in visitor.link, visitor.link
            assert not visitor.message, visitor.message
        await asyncio.sleep(start + seconds - time.time())
        return waits

    return visitor.run(attend())


def memory_of(server):
    """The GB that the server holds, and those that its workers do."""
    process, workers = psutil.Process(server.pid), 0
    for worker in process.children():
        with suppress(psutil.NoSuchProcess):
            workers += worker.memory_full_info().uss  # Its libraries are the server's too.
    return np.array([process.memory_info().rss, workers]) / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--visitors", type=int, default=30, choices=range(BROWSERS, 61), metavar="2..60")
    parser.add_argument("--seconds", type=int, default=300, choices=range(PAUSE, 901), metavar="10..900")
    options = parser.parse_args()

    with fresh_server() as server:
        with chromium() as browser, timed_page(browser, server.url) as page:  # The lecturer comes first.
            opened(page)
            rest(server)
        before = peak = memory_of(server)
        start = time.time() + options.visitors * ARRIVAL + 10
        with ThreadPoolExecutor(options.visitors) as seats:
            kinds = [with_own_work if number % 3 == 2 else in_client for number in range(options.visitors)]
            visits = [
                seats.submit(
                    in_browser if number < BROWSERS else kind, server.url, number, start, options.seconds
                )
                for number, kind in enumerate(kinds)
            ]
            while wait(visits, timeout=1).not_done:
                peak = max(peak, memory_of(server), key=sum)
        time.sleep(LEAVING)
        after, log = memory_of(server), server.log.read_text()

    errors = [repr(visit.exception()) for visit in visits if visit.exception()]
    errors += [line for line in log.splitlines() if "Traceback" in line or "ERROR" in line]
    waits = [each for visit in visits if not visit.exception() for each in visit.result()]
    job = f"{options.visitors} visitors for {options.seconds} s"
    row(f"{job}: errors, or settings in the wrong page", len(errors), 0)
    for kind, times, target in (
        ("all", [seconds for _, seconds in waits], "95% within 3 s"),
        ("new ranges", [seconds for label, seconds in waits if label in RANGES], ""),
        *((kind, [seconds for label, seconds in waits if label == kind], "") for kind in (TYPED, UPLOADED)),
    ):
        if times:
            median, most, quick = *np.percentile(times, [50, 95]), np.mean(np.less(times, 3))
            measured = (
                f"{quick:.1%} of {len(times)} within 3 s; median {median:.2f} s, 95% within {most:.2f} s"
            )
            row(f"{job}: first results, {kind}", measured, target)
    for kind, share, target in (("server and workers", [1, 1], "3 GB"), ("the workers alone", [0, 1], "")):
        measured = "{:.2f} GB before, {:.2f} at most, {:.2f} after".format(
            *np.dot([before, peak, after], share)
        )
        row(f"{job}: memory, {kind}", measured, target)
    if errors:
        sys.exit("\n".join([*errors, log[-3000:]]))


if __name__ == "__main__":
    main()

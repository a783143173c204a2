"""Each override against the library left to itself. Where the two no longer differ, delete the override."""

import asyncio
import gc
import socket
from unittest.mock import Mock

import holoviews as hv
import panel as pn
import pytest
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.document import Document
from bokeh.models import Div, ImportedStyleSheet
from bokeh.protocol import Protocol
from panel.custom import Child, JSComponent
from panel.io import document as writer
from panel.io.state import set_curdoc
from panel.models.comm_manager import CommManager
from pyviz_comms import Comm, JupyterCommManager
from tornado.iostream import IOStream
from tornado.websocket import WebSocketHandler, WebSocketProtocol13, _WebSocketParams

from pdeid.plots.style import frame
from pdeid.ui.overrides import BOKEHS_DEFAULT, PANELS_OWN, Container, Root, Select, one_model_walk
from tests.ui.library import in_own_thread

both = pytest.mark.parametrize("ours", [True, False], ids=["ours", "still needed"])


def holding(base, content):
    return type(base)("Holder", (base,), {"content": Child(), "_esm": "export function render() {}"})(
        content=content
    )


def in_a_cell(component):
    """Its document and root model, as a notebook makes them."""
    document = Document()
    document.add_root(root := component.get_root(document, Comm()))
    return document, root


@both
def test_a_choice_of_none_shows_its_label(ours):
    widget = (Select if ours else pn.widgets.Select)(options={"each": None, "one": 1})
    assert (widget.get_root().value == "None") == ours


@both
def test_a_change_walks_through_no_child(ours):
    holder, model = holding(Container if ours else JSComponent, pn.Column()), Mock(tags=[])
    model.select.return_value = []
    holder._patch_datamodel_ref(model, "root")
    assert model.select.called != ours


@both
def test_a_closed_page_lets_go_of_its_children(ours):
    holder = holding(Container if ours else JSComponent, child := pn.Column())
    document, root = in_a_cell(holder)
    document.models.destroy()
    holder._cleanup(root)
    assert (not child._models) == ours


@both
def test_a_cleared_cell_is_announced(ours):
    holder, changes = holding(Root if ours else JSComponent, pn.Column()), []
    _, root = in_a_cell(holder)
    holder.param.watch(changes.append, list(holder.param))
    holder._cleanup(root)
    assert bool(changes) == ours


@both
def test_a_changed_text_fetches_no_style_sheet(ours):
    document, root = in_a_cell(holding(Root if ours else JSComponent, text := pn.pane.HTML("a")))
    with set_curdoc(document):
        text.object = "b"
    urls = [sheet.url for sheet in root.select({"type": ImportedStyleSheet})]
    assert urls
    assert all(url.startswith("data:") for url in urls) == ours


@both
def test_a_choice_and_a_click_in_one_patch_both_count(ours):
    choice, button = pn.widgets.Checkbox(), pn.widgets.Button()
    button.on_click(lambda _: button.param.update(label="clicked"))
    holder = holding(Root if ours else JSComponent, pn.Column(choice, button))
    _, root = in_a_cell(holder)
    ticked, clicked = (child.ref for child in root.data.content.children)
    values = {"type": "map", "entries": [["model", clicked]]}
    click = {"type": "event", "name": "button_click", "values": values}
    events = [
        {"kind": "ModelChanged", "model": ticked, "attr": "active", "new": True},
        {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": click},
    ]
    patch = {
        "header": {"msgtype": "PATCH-DOC"},
        "metadata": {},
        "content": {"events": events},
        "_buffers": {},
    }
    holder._on_msg(root.ref["id"], CommManager(), patch)
    assert (button.label, choice.value) == ("clicked", ours)


@both
def test_many_changes_take_one_walk(ours, monkeypatch):
    document, root = in_a_cell(pn.Column())
    monkeypatch.setattr(type(document.models), "recompute", walk := Mock())
    document.hold()
    with one_model_walk(document if ours else None):
        for name in "abc":
            root.stylesheets = [ImportedStyleSheet(url=name)]
    assert walk.call_count == (1 if ours else 3)


@both
@in_own_thread
def test_a_message_queued_while_another_is_written_still_goes_out(ours, monkeypatch):
    async def write_two():
        document, connection, written = Document(), Mock(), []
        connection.protocol.create = lambda kind, events: events

        def write(connection, msg):
            written.append(msg)
            if msg == "first":
                (sent := asyncio.Future()).get_loop().call_soon(finish, sent)
                return [sent]
            return []

        def finish(sent):
            sent.set_result(None)
            writer.schedule_write_events(document, [connection], "second")

        monkeypatch.setattr(writer, "dispatch_django", write)
        writer.schedule_write_events(document, [connection], "first")
        for _ in range(10):
            await asyncio.sleep(0)
        return written

    if not ours:
        monkeypatch.setattr(writer, "_dispatch_msgs", PANELS_OWN["_dispatch_msgs"])
    assert asyncio.run(write_two()) == ["first", "second"][: 1 + ours]


@both
@in_own_thread
def test_a_write_to_a_page_that_has_just_closed_ends_quietly(ours):
    async def write():
        errors, (near, far) = [], socket.socketpair()
        asyncio.get_running_loop().set_exception_handler(lambda _, error: errors.append(error))
        far.close()
        link = WebSocketProtocol13(Mock(), False, _WebSocketParams())
        link.stream = IOStream(near)
        connection = Mock(_socket=Mock(WebSocketHandler, ws_connection=link))
        dispatch = writer.dispatch_tornado if ours else PANELS_OWN["dispatch_tornado"]
        try:
            await asyncio.gather(*dispatch(connection, msg=Protocol().create("ACK")))
        except Exception as error:
            errors.append(repr(error))
        for _ in range(10):
            await asyncio.sleep(0)
        gc.collect()
        return errors

    assert (asyncio.run(write()) == []) == ours


@both
def test_an_update_leaves_the_legend_in_its_place(ours):
    def lines(data):
        curves = [hv.Curve([0, data], label=name) for name in "ab"]
        return hv.Overlay(curves).opts(**frame(fixed_legend=ours), legend_position="top")

    pipe, moves = hv.streams.Pipe(data=1), []
    plot = hv.renderer("bokeh").get_plot(hv.DynamicMap(lines, streams=[pipe]))
    plot.state.on_change("above", lambda attr, old, new: moves.append(new))
    pipe.send(2)
    assert plot.state.renderers[0].data_source.data["y"][-1] == 2
    assert (not moves) == ours


@both
def test_a_default_is_worked_out_once_unless_it_is_a_themes_or_can_change(ours, monkeypatch):
    if not ours:
        monkeypatch.setattr(PropertyDescriptor, "_get_default", BOKEHS_DEFAULT)
    first, second = Div(), Div()
    first.css_classes.append("own")
    first.apply_theme({"text": "themed"})
    assert (second.text, first.text, second.css_classes) == ("", "themed", [])
    monkeypatch.setattr(PropertyDescriptor, "instance_default", lambda *_: "again")
    assert (second.text == "") == ours


def test_panel_still_gives_up_on_a_late_kernel():
    """Hence `reopen` in overrides.js. Its `ignoreEchoes` is tried in JupyterLab."""
    assert "Comm target never activated" in JupyterCommManager.js_manager


def test_panel_still_reads_its_password_in_lower_case(monkeypatch):
    """Hence `pdeid serve` hands it over as an option."""
    monkeypatch.setenv("PANEL_BASIC_AUTH", "Physics101")
    assert pn.config.basic_auth == "physics101"

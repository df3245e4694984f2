"""Charts as Vega-Lite specifications, which are drawn both as files and in the report."""

from itertools import count
from typing import Any

import numpy as np

from spacy_w2v.io.display import shown
from spacy_w2v.report import labels
from spacy_w2v.report.projection import Points

Spec = dict[str, Any]
BLUE, ORANGE, GREY, INK = "#2a6fb0", "#d9541e", "#9aa3ab", "#1c2126"
CONFIG = {
    "font": "Liberation Sans, Arial, sans-serif",
    "background": "white",
    "view": {"stroke": "#d5dade"},
    "axis": {"gridColor": "#eef1f3", "domain": False, "titleFontWeight": "normal"},
    "title": {"anchor": "start", "fontSize": 15, "subtitleColor": "#59636c"},
}
MOST_WORDS, LONGEST_LABEL = 500, 32
MARGIN = 50  # pixels kept clear of points
MAP_SIZE = (920, 620)


def label(word: str) -> str:
    text = shown(word)
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def _field(name: str, **more: Any) -> Spec:
    return {"field": name, "type": "quantitative", **more}


def words_chart(
    words: list[str],
    points: Points,
    axes: list[str],
    title: Spec,
    arrows: list[tuple[int, int]],
    colors: list[str],
) -> Spec:
    """Labelled points, at one scale on both axes. The picture grows until the labels fit."""
    texts, span = list(map(label, words)), np.ptp(points, axis=0)
    size = np.array([720.0, 500.0]) * max(1, (len(words) / 90) ** 0.5)
    for growth in count():
        size = size.round()
        scale = 1 / (max(span / (size - 2 * MARGIN)) or 0.01)  # pixels for each unit
        origin = points.min(0) + span / 2 - size / 2 / scale
        pixels = (points - origin) * scale
        lines = pixels[np.array(arrows, int).reshape(-1, 2)]
        if placed := labels.place(pixels, texts, size, lines):
            centres, edges = placed
            far = np.abs(edges - pixels).max(1) > labels.DOT + 2
            if far.mean() < 0.2 or growth >= 3:
                break
        size *= 1.2

    def rows(*sides: Points, **columns: Any) -> Spec:
        for side, suffix in zip(sides, ("", "2"), strict=False):
            columns["x" + suffix], columns["y" + suffix] = (origin + side / scale).T.tolist()
        cells = zip(*columns.values(), strict=True)
        return {"values": [dict(zip(columns, row, strict=True)) for row in cells]}

    tails, heads = lines[:, 0], lines[:, 1]
    angles = np.arctan2(*(heads - tails).T)  # clockwise from straight up
    heads = heads - 9 * np.stack([np.sin(angles), np.cos(angles)], 1)
    ends = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
    layers = [
        ({"type": "rule", "color": GREY, "strokeWidth": 0.6}, rows(pixels[far], edges[far]), ends),
        ({"type": "rule", "color": ORANGE, "opacity": 0.5}, rows(tails, heads), ends),
        (
            {"type": "point", "shape": "triangle", "filled": True, "color": ORANGE, "size": 70},
            rows(heads, angle=np.degrees(angles).tolist()),
            {"angle": _field("angle", scale=None)},
        ),
        (
            {"type": "circle", "size": 36, "opacity": 1},
            rows(pixels, color=colors),
            {"color": {"field": "color", "scale": None}},
        ),
        (
            {"type": "text", "fontSize": labels.FONT_SIZE, "color": INK},
            rows(centres, text=texts),
            {"text": {"field": "text"}},
        ),
    ]
    position = {
        name: _field(
            name,
            scale={
                "domain": [origin[n], origin[n] + size[n] / scale],
                "nice": False,
                "zero": False,
            },
            axis={"title": axes[n], "tickCount": 8} if axes else None,
        )
        for n, name in enumerate("xy")
    }
    return {
        "title": title,
        "width": size[0],
        "height": size[1],
        "encoding": position,
        "layer": [{"mark": mark, "data": data, "encoding": more} for mark, data, more in layers],
        "config": CONFIG,
    }


def axis_chart(places: list[Any], title: Spec, axis_title: str) -> Spec:
    """A row for each word: a dot at its score, on a line for its interval."""
    ranked = sorted(places, key=lambda place: -place.score)
    rows = [
        place._asdict() | {"row": n, "word": label(place.word)} for n, place in enumerate(ranked)
    ]
    names = {"labelExpr": "data('words')[datum.value].word", "labelFontSize": 12, "ticks": False}
    y = {"field": "row", "type": "ordinal", "title": None, "axis": names | {"grid": True}}
    return {
        "title": title,
        "width": 560,
        "height": {"step": 22},
        "datasets": {"words": rows},
        "data": {"name": "words"},
        "layer": [
            {"mark": {"type": "rule", "color": GREY}, "encoding": {"x": {"datum": 0}}},
            {
                "mark": {"type": "rule", "color": BLUE, "strokeWidth": 2, "opacity": 0.5},
                "encoding": {"y": y, "x": _field("low", title=axis_title), "x2": {"field": "high"}},
            },
            {
                "mark": {"type": "circle", "color": BLUE, "size": 60, "opacity": 1},
                "encoding": {"y": y, "x": _field("score", title=axis_title)},
            },
        ],
        "config": CONFIG,
    }


def loss_chart(losses: dict[str, list[float]]) -> Spec:
    rows = [
        {"vectors": shown(name), "epoch": epoch, "loss": loss}
        for name, some in losses.items()
        for epoch, loss in enumerate(some, 1)
    ]
    ticks = min(10, max(1, *(len(some) - 1 for some in losses.values())))
    legend = {"title": None, "labelLimit": 400} if any(losses) else None
    return {
        "title": "Training loss",
        "width": 560,
        "height": 260,
        "data": {"values": rows},
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": _field(
                "epoch",
                title="Epoch",
                axis={"tickCount": ticks, "format": "d"},
                scale={"zero": False},
            ),
            "y": _field("loss", title="Mean loss", scale={"zero": False}),
            "color": {"field": "vectors", "legend": legend},
        },
        "config": CONFIG,
    }


def map_chart() -> Spec:
    """A Vega specification for the report's map, whose script fills the data `words`.

    Each row has `x`, `y`, `text`, `rank`, and a `state`: 0, 1 for a neighbour, 2 for the chosen
    word. Labels that would overlap are hidden until zooming makes room.
    """
    import vl_convert

    state = {"field": "state", "type": "ordinal", "legend": None}
    sizes = {"domain": [0, 1, 2], "range": [14, 60, 130]}
    colors = {"domain": [0, 1, 2], "range": [GREY, BLUE, ORANGE]}
    dots = {
        "name": "dots",
        "params": [{"name": "view", "select": "interval", "bind": "scales"}],
        "mark": {"type": "circle", "cursor": "pointer", "opacity": 0.9},
        "encoding": {
            "color": {**state, "scale": colors},
            "size": {**state, "scale": sizes},
            "order": {"field": "state"},
        },
    }
    texts = {
        "name": "labels",
        "mark": {
            "type": "text",
            "cursor": "pointer",
            "color": INK,
            "fontWeight": {"expr": "datum.state ? 'bold' : 'normal'"},
        },
        "encoding": {"text": {"field": "text"}},
    }
    scale = {"domain": [-1.05, 1.05], "nice": False}
    spec = vl_convert.vegalite_to_vega(
        {
            "width": MAP_SIZE[0],
            "height": MAP_SIZE[1],
            "data": {"name": "words"},
            "encoding": {name: _field(name, axis=None, scale=scale) for name in "xy"},
            "layer": [dots, texts],
            "config": CONFIG,
        }
    )
    (marks,) = (mark for mark in spec["marks"] if mark["name"] == "labels_marks")
    marks["interactive"] = True
    marks["transform"] = [
        {
            "type": "label",
            # Naming the scales makes Vega place the labels again after each zoom.
            "size": {"signal": "[width + 0 * scale('x', 0), height + 0 * scale('y', 0)]"},
            "sort": {"field": ["datum.state", "datum.rank"], "order": ["descending", "ascending"]},
            "anchor": ["right", "left", "top", "bottom"],
            "offset": [5],
            "padding": 0,
        }
    ]
    return spec

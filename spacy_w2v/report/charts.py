"""The charts of `plot`, as Vega-Lite specifications."""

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


def loss_chart(losses: list[float]) -> Spec:
    ticks = {"tickCount": min(10, max(1, len(losses) - 1)), "format": "d"}
    return {
        "title": "Training loss",
        "width": 560,
        "height": 260,
        "data": {"values": [{"epoch": n, "loss": loss} for n, loss in enumerate(losses, 1)]},
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": _field("epoch", title="Epoch", axis=ticks, scale={"zero": False}),
            "y": _field("loss", title="Mean loss", scale={"zero": False}),
        },
        "config": CONFIG,
    }

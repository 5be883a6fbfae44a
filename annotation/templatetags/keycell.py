"""Tags for every template."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

register = template.Library()
WIDTH, HEIGHT, MARGIN = 420, 130, 42


@register.simple_tag(takes_context=True)
def link(context: Context, name: str, *arguments: object) -> str:
    """A URL within the current project."""
    return reverse(name, args=[context["project"].pk, *arguments])


@register.simple_tag(takes_context=True)
def nav(context: Context, name: str, label: str, *also: str) -> SafeString:
    """A link that is marked on its own page, and on those in `also`."""
    match = context["request"].resolver_match
    current = "page" if match and match.url_name in (name, *also) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', link(context, name), current, label)


@register.filter
def percent(share: float | None) -> str:
    return f"{share:.1%}" if isinstance(share, int | float) else "—"


@register.filter
def interval(share: Any) -> str:
    """A proportion, as a struct or as stored JSON, with its 95% interval and its n."""
    if not share:
        return "—"
    n, value, low, high = (
        share[name] if isinstance(share, Mapping) else getattr(share, name)
        for name in ("n", "value", "low", "high")
    )
    if value is None:
        return "—"
    spread = f"{low:.0%}–{high:.0%}, n = {n:,}" if (low, high) != (0, 1) else f"n = {n:,}"
    return format_html('<b>{}</b> <small class="nowrap">{}</small>', percent(value), spread)


@register.filter
def address(cell: Sequence[int] | None) -> str:
    return ",".join(map(str, cell or ()))


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value)


@register.simple_tag
def chart(
    rows: Sequence[Mapping[str, Any]], x: str, y: str, title: str, bars: bool = False
) -> SafeString:
    """A small line or bar chart, with its first and last x and its range of y."""
    points = [(row[x], row[y]) for row in rows or () if row.get(y) is not None]
    if len(points) < 2:
        return SafeString()
    values = [value for _, value in points]
    low, high = 0 if bars else min(values), max(values)
    xs = range(len(points)) if bars else [place for place, _ in points]
    span, inset = (max(xs) - min(xs)) or 1, 12 if bars else 4
    placed = [
        (
            f"{MARGIN + inset + (at - min(xs)) / span * (WIDTH - MARGIN - 2 * inset):.1f}",
            f"{HEIGHT - 20 - (value - low) / ((high - low) or 1) * (HEIGHT - 30):.1f}",
            f"{label}: {value:g}",
        )
        for at, (label, value) in zip(xs, points, strict=True)
    ]
    if bars:
        line = '<line class="bar" x1="{0}" x2="{0}" y1="{1}" y2="110"><title>{2}</title></line>'
        marks = format_html_join("", line, placed)
    else:
        marks = format_html('<polyline points="{}"/>', " ".join(f"{a},{b}" for a, b, _ in placed))
    return format_html(
        '<figure class="chart"><figcaption>{0}</figcaption><svg viewBox="0 0 420 130" role="img" '
        'aria-label="{0}"><path class="axis" d="M42 8V110H420"/>{1}'
        '<text x="38" y="14" text-anchor="end">{2}</text>'
        '<text x="38" y="110" text-anchor="end">{3}</text><text x="42" y="126">{4}</text>'
        '<text x="420" y="126" text-anchor="end">{5}</text></svg></figure>',
        title, marks, f"{round(high, 3):g}", f"{round(low, 3):g}",
        str(points[0][0]), str(points[-1][0]),
    )  # fmt: skip

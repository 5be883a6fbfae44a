"""A small report with NTCIR UFO's attributes."""

ROWS = [["", "2024", "2023"], ["Sales", "1,200", "1,100"], ["Royalties", "$", "75"]]
ROLES = [[None, "header", "header"], ["header", "data", "data"], ["header", "data", "data"]]


def _table(attributes):
    rows = (
        "".join(f"<td {attributes(r, c)}>{text}</td>" for c, text in enumerate(row))
        for r, row in enumerate(ROWS)
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def with_roles(name="t", labelled=True):
    def attributes(r, c):
        role = f'data-ufo-tde-cell-type="{ROLES[r][c]}"' if labelled else ""
        return f'data-ufo-tde-cell-id="{name}-r{r}c{c}" {role}' if ROWS[r][c] else ""

    return _table(attributes).replace("1,200", f"1,{sum(name.encode())}").encode()


def with_links(labelled=True):
    links = 'data-ttre-name-cell-ids="t-r1c0" data-ttre-value-cell-ids="t-r1c1 t-r1c2"'
    mark = f'<mark data-ttre-mark-id="m0" {links if labelled else ""}>\n Sales\n</mark>'
    table = _table(lambda r, c: f'data-ttre-cell-id="t-r{r}c{c}"')
    return f"<meta charset=utf-8>{table}<p>Note 𠮷 (Sales): {mark} exclude taxes.</p>".encode()

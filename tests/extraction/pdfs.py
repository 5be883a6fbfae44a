"""Writes small PDFs by hand."""

WIDTH, HEIGHT, LEFT, TOP = 100, 20, 50, 700


def ruled(rows, rules=True, open_under=()):
    """A page's drawing commands. `open_under` names the cells that have no rule below them."""
    commands = []
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            x, y = LEFT + c * WIDTH, TOP - r * HEIGHT
            commands.append(f"BT /F 10 Tf {x + 5} {y + 6} Td ({text}) Tj ET")
            lines = [(x, y, x, y + HEIGHT), (x + WIDTH, y, x + WIDTH, y + HEIGHT)]
            lines += [(x, y, x + WIDTH, y)] * ((r, c) not in open_under)
            lines += [(x, y + HEIGHT, x + WIDTH, y + HEIGHT)] * (r == 0)
            commands += [f"{a} {b} m {c} {d} l S" for a, b, c, d in lines if rules]
    return "\n".join(commands)


def pdf(*pages, locked=False):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, content in enumerate(pages):
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {5 + 2 * n} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    text, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(text):010} 00000 n \n")
        text += f"{number} 0 obj\n{content}\nendobj\n"
    key = f"<{'ab' * 32}>"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >> /ID [<00> <00>]"
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R {lock * locked} >>"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{text}{table}trailer\n{trailer}\nstartxref\n{len(text)}\n%%EOF".encode()

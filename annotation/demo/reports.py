"""Invented annual reports, as HTML, with merged cells and mixed layouts."""

import random

COMPANIES = ("Example Shipping", "Example Foods", "Example Optics", "Example Energy")
YEAR = 2025
KEYS = {
    "Revenue {year}": "From the consolidated income statement.",
    "Revenue {year-1}": "The comparative figure, as this report prints it.",
    "Net income {year}": "After tax. A loss is in brackets.",
    "Total assets {year}": "At the end of the year.",
    "Total liabilities {year}": "At the end of the year.",
    "Total equity {year}": "At the end of the year.",
    "Audit firm": "The firm that signed the audit report.",
    "Number of employees": "The whole group, at the end of the year.",
}


def _row(label: str, figures: list[int], indent: int = 0) -> str:
    cells = "".join(f"<td>{n:,}</td>" if n >= 0 else f"<td>({-n:,})</td>" for n in figures)
    return f'<tr><td style="padding-left:{12 * indent}pt">{label}</td>{cells}</tr>'


def _statement(title: str, period: str, rows: list[str]) -> str:
    return (
        f"<h2>{title}</h2><p>(in thousands of dollars)</p><table><thead>"
        f'<tr><th rowspan="2"></th><th colspan="2">{period}</th></tr>'
        f"<tr><th>{YEAR}</th><th>{YEAR - 1}</th></tr></thead>{''.join(rows)}</table>"
    )


def _sum(*lines: list[int]) -> list[int]:
    return [sum(figures) for figures in zip(*lines, strict=True)]


def report(company: str) -> bytes:
    rng = random.Random(company)

    def line(low: int, high: int) -> list[int]:
        return [rng.randint(low, high), rng.randint(low, high)]

    revenue, cost, selling = (
        line(800_000, 950_000),
        line(-560_000, -480_000),
        line(-210_000, -150_000),
    )
    operating = _sum(revenue, cost, selling)
    tax = [-abs(figure) // 4 for figure in operating]
    cash, stock, plant = line(60_000, 90_000), line(100_000, 160_000), line(500_000, 700_000)
    payables, loans = line(70_000, 99_000), line(200_000, 300_000)
    assets, liabilities = _sum(cash, stock, plant), _sum(payables, loans)
    income = [
        _row(rng.choice(["Revenue", "Total revenue"]), revenue),
        _row("Cost of sales", cost, 1),
        _row("Selling and administrative expenses", selling, 1),
        _row("Operating income", operating),
        _row("Income taxes", tax, 1), _row("Net income", _sum(operating, tax)),
    ]  # fmt: skip
    balance = [
        '<tr><td colspan="3">Assets</td></tr>', _row("Cash and cash equivalents", cash, 1),
        _row("Inventories", stock, 1), _row("Property, plant and equipment", plant, 1),
        _row("Total assets", assets), '<tr><td colspan="3">Liabilities and equity</td></tr>',
        _row("Trade payables", payables, 1), _row("Borrowings", loans, 1),
        _row("Total liabilities", liabilities),
        _row("Total equity", _sum(assets, [-figure for figure in liabilities])),
    ]  # fmt: skip
    profile = f"""<h2>Company profile</h2><table>
        <tr><th>Name</th><td colspan="3">{company} (invented)</td></tr>
        <tr><th>Founded</th><td>{rng.randint(1950, 1999)}</td>
            <th>Number of employees</th><td>{rng.randint(1200, 9000):,}</td></tr>
        <tr><th rowspan="2">Advisers</th><th>Audit firm</th>
            <td colspan="2">Example Audit {rng.choice("ABC")} LLP</td></tr>
        <tr><th>Bank</th><td colspan="2">Example Bank</td></tr></table>"""
    return (
        f"<h1>{company}: annual report {YEAR}</h1><p>This company and its figures are invented.</p>"
        + profile
        + _statement("Consolidated income statement", "Year ended December 31", income)
        + _statement("Consolidated balance sheet", "As of December 31", balance)
    ).encode()

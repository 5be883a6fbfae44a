"""Keys as a person would type them for the sample documents, and their values."""

ASKED = {
    "ja_equity_statement_ruled.pdf": {
        "利益剰余金の当期末残高": "12846000000",
        "自己株式の当期末残高": "-747000000",
    },
    "zh_quarterly_report_ruled.pdf": {"本报告期营业收入": "4755785.11"},
    "en_bank_loans_ruled.pdf": {"Total gross loans at 12/31/2010 in $000's": "14871000000"},
    "en_epa_spans_ruled.pdf": {"High-end 2011": "98864"},
    "en_census_partly_ruled.pdf": {"Total arrests, White": "7389208"},
    "en_india_budget_partly_ruled.pdf": {"Ministry of Agriculture plan revenue": "281304800000"},
    "en_fund_key_figures_borderless.pdf": {"Costs 2016": "-106870"},
    "census_housing.xlsx": {
        "Permits, seasonally adjusted annual rate, United States total, March 2018": "1377000"
    },
    "nsf_doctorates.xlsx": {"Life sciences percent 1987": "0.1790"},
    "abs_environmental_taxes.xlsx": {"Crude oil and LPG 2003-04": "13532000000"},
}

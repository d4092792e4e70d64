"""Writes the workbooks and Parquet files of this folder. It needs odfpy, pandas, pyarrow, xlsxwriter and xlwt."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
import xlwt

FOLDER = Path(__file__).parent
NAMES = ["town", "day", "share", "size", "sold", "opens", "price"]
ROWS = [
    ["Köln", datetime(2024, 1, 31), 0.07, 1.234, True, time(8, 30), 10],
    ["Bonn", datetime(2024, 2, 1, 18, 30), 0.125, None, False, time(9), 20],
    ["Köln", datetime(1999, 12, 31), 1, 2.5, True, time(8, 30), 45],
]


def write_xlsx() -> None:
    """It has a title, formulas, an error, and sheets that are empty or hidden."""
    with xlsxwriter.Workbook(FOLDER / "sales.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Sales")
        sheet.write("A1", "Sales, spring 2024")
        sheet.write_row("A3", NAMES)
        codes = {"day": "mm-dd-yy", "share": "0.0%", "opens": "h:mm"}
        formats = [book.add_format({"num_format": codes.get(name, "General")}) for name in NAMES]
        for row, cells in enumerate(ROWS, start=3):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell, formats[column])
        sheet.write_formula("D5", "=NA()", None, "#N/A")
        sheet.write_formula("G5", "=2*G4", None, 20)
        hidden = book.add_worksheet("Lists")
        hidden.write_column("A1", ["Köln", "Bonn"])
        hidden.hide()
    with pd.ExcelWriter(FOLDER / "two-sheets.xlsx") as book:
        pd.DataFrame({"x": [1, 2], "y": [3, 4]}).to_excel(book, sheet_name="Ann's cases", index=False)
        pd.DataFrame({"x": [1.234, "2,5"]}).to_excel(book, sheet_name="Queries", index=False, startrow=2, startcol=1)


def write_xls_and_ods() -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    codes = {datetime: "M/D/YY", time: "h:mm"}
    for row, cells in enumerate([["Sales, spring 2024"], [], NAMES, *ROWS]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, xlwt.easyxf(num_format_str=codes.get(type(cell), "General")))
    book.save(FOLDER / "sales.xls")
    pd.DataFrame(ROWS, columns=NAMES).to_excel(FOLDER / "sales.ods", index=False, startrow=2)


def write_parquet() -> None:
    moments = [datetime(2024, 1, 31, 18, 30, tzinfo=UTC), None, datetime(1969, 12, 31, tzinfo=UTC)]
    prices = [Decimal("1.234"), None, Decimal("-0.050")]
    table = pa.table(
        {
            "code": pa.array(["007", None, "1"]).dictionary_encode(),
            "flag": [True, None, False],
            "single": pa.array([0.1, None, float("nan")], pa.float32()),
            "half": np.array([0.5, 1, 2], np.float16),
            "unsigned": pa.array([2**32 - 1, None, 0], pa.uint32()),
            "long": [2**53, None, 2**53 + 1],
            "decimal": pa.array(prices, pa.decimal128(9, 3)),
            "wide": pa.array(prices, pa.decimal256(50, 3)),
            "day": [date(2024, 2, 29), None, date(1969, 12, 31)],
            "millis": pa.array(moments, pa.timestamp("ms", "Asia/Tokyo")),
            "nanos": pa.array(moments, pa.timestamp("ns")),
            "clock": [time(6), None, time(18, 30)],
            "tags": [["a"], None, ["b", "c"]],
            "box": [{"kg": 1.5}, None, {"kg": None}],
            "y": [1.0, 2.5, 4.0],
        }
    )
    codecs = dict(zip(table.column_names, ["snappy", "gzip", "brotli", "lz4", "zstd"], strict=False))
    pq.write_table(table, FOLDER / "types.parquet", row_group_size=2, compression=codecs, write_statistics=False)
    frame = pd.DataFrame({"doors": pd.Categorical([2, 4, 2]), "y": [1, 2, 3]}, index=[7, 3, 5])
    frame.to_parquet(FOLDER / "pandas.parquet")
    endless = pa.table({"x": np.zeros(6_000_000, np.int8), "y": np.ones(6_000_000, np.int8)})
    pq.write_table(endless, FOLDER / "too-long.parquet", data_page_size=1 << 30, max_rows_per_page=1 << 30)


write_xlsx()
write_xls_and_ods()
write_parquet()

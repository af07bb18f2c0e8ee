"""Excel workbooks."""

import io
from collections.abc import Iterator, Mapping

from python_calamine import CalamineWorkbook

from climate_pipeline.corpus.readers.grid import (
    HEADER_SEARCH_ROWS,
    Cells,
    Grid,
    as_text,
    find_header,
    is_blank,
)
from climate_pipeline.corpus.readers.sources import Source


def read_workbook(source: Source, stated: Mapping[str, str]) -> Iterator[Grid]:
    """One grid for each sheet that holds anything."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(source.whole()))
    for sheet in book.sheet_names:
        values = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        rows = [Cells(line, list(map(as_text, row))) for line, row in enumerate(values, 1)]
        if rows := [row for row in rows if not is_blank(row.values)]:
            header = find_header([row.values for row in rows[:HEADER_SEARCH_ROWS]], stated)
            name = source.name if len(book.sheet_names) == 1 else f"{source.name}/{sheet}"
            yield Grid(name, rows[header].values, rows[header + 1 :].copy)

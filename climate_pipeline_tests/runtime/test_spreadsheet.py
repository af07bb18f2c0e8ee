import pandas as pd

from climate_pipeline.runtime.spreadsheet import write_csv


def test_shards_are_written_as_pandas_writes_them_but_for_formulas(tmp_path):
    days = pd.to_datetime(["2024-01-02", None, "2024-03-04"])
    table = pd.DataFrame(
        {
            "text": ['a, "b"\nc', None, "=1+1"],
            "share": [1e-06, None, -1.0],
            "count": pd.array([1, None, -3]),
            "flag": [True, False, True],
            "day": days,
            "time": days.tz_localize("UTC") + pd.Timedelta(hours=5),
        }
    )
    write_csv(file := tmp_path / "table.csv", [table[:0], table[:2], table[2:]])
    expected = table.replace("=1+1", "'=1+1").to_csv(index=False)
    assert file.read_bytes() == expected.encode("utf-8-sig")

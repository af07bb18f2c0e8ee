import errno

import duckdb
import pytest
from typer.testing import CliRunner

from climate_pipeline import cli
from climate_pipeline.study import create_study


def inspect(*arguments):
    result = CliRunner().invoke(cli.app, ["inspect", *map(str, arguments)], catch_exceptions=False)
    return result.stdout


def test_it_says_how_a_file_is_read_and_shows_three_rows(tmp_path):
    rows = "".join(f"{n},{n - 1},Post {n}\x1b[2J,nina,Green\n" for n in range(1, 5))
    (tmp_path / "a.csv").write_text(f"id,parent_id,Inhalt,author,party\n{rows}5,,a,b,c,d\n")
    shown = inspect(tmp_path / "a.csv", "--column", "text=Inhalt")
    for line in ("text from 'Inhalt'", "parent found: 3", "Not stored: party", "Line 6: 6 cells"):
        assert line in shown
    assert "Post 3" in shown and "Post 4" not in shown
    assert "nina" not in shown and "\x1b" not in shown


def test_a_file_in_a_study_is_read_with_its_settings_and_only_in_part(tmp_path, monkeypatch):
    monkeypatch.setattr("climate_pipeline.commands.inspect._ROWS_READ", 2)
    study = create_study(tmp_path)
    (tmp_path / "study.toml").write_text('[files."youtube/*"]\ncolumns = { text = "Inhalt" }\n')
    (study.raw / "youtube/a.csv").write_text("Inhalt\nOne\nTwo\nThree\n")
    shown = inspect(study.raw / "youtube/a.csv")
    assert "as posts on YouTube" in shown and "Only the first 2 rows" in shown


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (KeyboardInterrupt(), 130, "Stopped"),
        (OSError(errno.ENOSPC, "No space left on device"), 1, "Error: The disk is full"),
        (duckdb.IOException("Could not write: No space left on device"), 1, "Error: The disk"),
    ],
)
def test_ctrl_c_and_a_full_disk_get_one_line(monkeypatch, capsys, error, status, line):
    def fail(*arguments):
        raise error

    monkeypatch.setattr("climate_pipeline.commands.inspect.inspect_file", fail)
    monkeypatch.setattr("sys.argv", ["climate-pipeline", "inspect", __file__])
    assert cli.run_command() == status
    shown = capsys.readouterr().err.strip()
    assert shown.startswith(line) and "\n" not in shown

"""The history of runs, and the server of the report."""

import pytest
import requests

from climate_pipeline.commands.instance import open_instance
from climate_pipeline.commands.report_server import serving
from climate_pipeline.errors import PipelineError
from climate_pipeline.study import Study


@pytest.mark.parametrize("name", ["""Wave [2023] language=de * 'é' "ß" 100%""", "Why?", "a%20b"])
def test_dagsters_settings_hold_in_a_folder_of_any_name(tmp_path, name):
    study = Study(tmp_path / name)
    with open_instance(study) as instance:
        assert not instance.telemetry_enabled and instance.run_monitoring_enabled
    assert (study.dagster_home / "history/runs.db").stat().st_size
    assert list(tmp_path.iterdir()) == [study.root]


@pytest.mark.parametrize("name", ["history/runs.db", "history/runs/index.db", "dagster.yaml"])
def test_a_damaged_history_says_what_to_delete(tmp_path, name):
    study = Study(tmp_path)
    with open_instance(study):
        file = study.dagster_home / name
    file.write_bytes(file.read_bytes()[:17])
    with pytest.raises(PipelineError, match=r"Delete the folder .*\.dagster"), open_instance(study):
        pass


def test_the_server_gives_the_report_and_nothing_else(tmp_path):
    (tmp_path / "secret.key").write_text("secret")
    with serving(tmp_path / "report.html") as url, requests.Session() as browser:
        browser.trust_env = False
        assert url.startswith("http://127.0.0.1:") and "no report yet" in browser.get(url).text
        (tmp_path / "report.html").write_text("Findings")
        assert browser.get(url).text == "Findings"
        assert browser.get(url.replace("report.html", "secret.key")).status_code == 404
        assert browser.get(url, headers={"Host": "another.example"}).status_code == 404

"""`climate-pipeline ui` with its daemon, through GraphQL and headless Chromium."""

import re
import shutil
import socket
import subprocess
from dataclasses import dataclass

import psutil
import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from climate_pipeline.commands.ui import first_screen
from climate_pipeline.definitions import take_snapshot
from climate_pipeline.study import create_study
from climate_pipeline_tests.studies import COMMAND, Workbench, wait_for

pytestmark = pytest.mark.browser
expect.set_options(timeout=120_000)

_LAUNCH = """
mutation($assets: [AssetKeyInput!]) {
  launchRun(executionParams: {selector: {
    repositoryLocationName: "climate_pipeline.definitions", repositoryName: "__repository__",
    jobName: "__ASSET_JOB", assetSelection: $assets
  }}) { __typename }
}
"""


@dataclass
class Ui:
    url: str
    server: subprocess.Popen

    def ask(self, query, **variables):
        answer = requests.post(f"{self.url}/graphql", json={"query": query, "variables": variables})
        return answer.json()["data"]

    def assets(self, field):
        nodes = self.ask(f"{{ assetNodes {{ assetKey {{ path }} {field} }} }}")["assetNodes"]
        return {node.pop("assetKey")["path"][0]: node.popitem()[1] for node in nodes}

    def unsynced(self):
        return {name for name, status in self.assets("staleStatus").items() if status != "FRESH"}

    def runs(self):
        """The status of each, oldest first."""
        runs = self.ask("{ runsOrError { ... on Runs { results { status } } } }")["runsOrError"]
        return [run["status"] for run in reversed(runs["results"])]

    def ended(self, count):
        def statuses():
            runs = self.runs()
            return len(runs) >= count and set(runs) <= {"SUCCESS", "FAILURE"} and runs

        return patiently(statuses)

    def materialize(self, names):
        before = len(self.runs())
        self.ask(_LAUNCH, assets=[{"path": [name]} for name in names])
        return self.ended(before + 1)[-1]

    def skip_reasons(self):
        ticks = "ticks(limit: 1) { skipReason }"
        (repository,) = self.ask(f"""{{ repositoriesOrError {{ ... on RepositoryConnection {{
            nodes {{ sensors {{ state: sensorState {{ {ticks} }} }}
                     schedules {{ state: scheduleState {{ {ticks} }} }} }}
        }} }} }}""")["repositoriesOrError"]["nodes"]
        states = [each["state"] for each in repository["sensors"] + repository["schedules"]]
        return [tick["skipReason"] or "" for state in states for tick in state["ticks"]]

    def both_skip(self, reason):
        patiently(lambda: sum(reason in given for given in self.skip_reasons()) == 2)


def patiently(condition):
    return wait_for(condition, seconds=600, pause=2)


@pytest.fixture
def serve():
    servers = []

    def start(bench):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        arguments = ["ui", bench.study.root, "--port", str(port), "--no-browser"]
        servers.append(subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True))
        assert "The Dagster UI is at" in servers[-1].stderr.readline()
        return Ui(f"http://127.0.0.1:{port}", servers[-1])

    yield start
    for server in servers:
        server.terminate()
        server.communicate(timeout=120)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(viewport={"width": 1440, "height": 800})
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        context.set_default_timeout(120_000)
        yield context.new_page()
        browser.close()


def test_the_graph_tells_the_truth(trained_original, tmp_path, serve, page):
    bench = trained_original.copy_to(tmp_path / "Wave [2023] é")
    ui = serve(bench)
    server = psutil.Process(ui.server.pid)
    assert {"127.0.0.1"} == {
        connection.laddr.ip
        for process in [server, *server.children(recursive=True)]
        for connection in process.net_connections("tcp")
        if connection.status == "LISTEN"
    }

    page.goto(ui.url + first_screen(bench.study, take_snapshot(bench.study)))
    expect(page.get_by_text("named_entities").first).to_be_visible()
    page.get_by_role("button", name="Materialize all").click()
    page.wait_for_timeout(3000)
    page.goto("about:blank")
    assert ui.ended(1) == ["SUCCESS"] and not ui.unsynced()
    assert "gat_runs" not in ui.assets("groupName") and len(ui.assets("groupName")) <= 38

    page.goto(f"{ui.url}/assets/trends")
    page.get_by_text("[Show Markdown]").first.click()
    expect(page.locator("img[src^='data:image/png']").first).to_be_visible()
    page.goto(f"{ui.url}/assets/evaluation")
    page.goto(ui.url + page.get_by_role("link", name="confusion").get_attribute("href"))
    expect(page.get_by_text("built by").first).to_be_visible()
    page.goto(f"{ui.url}/assets/report")
    expect(page.get_by_text("finding 1")).to_be_visible()
    link = page.get_by_role("link", name="Open the report")
    page.goto(link.get_attribute("href"))
    assert page.title() and page.title() in (bench.study.output / "report.html").read_text()

    (bench.study.output / "report.html").unlink()
    assert patiently(ui.unsynced) == {"report"}
    bench.write("tweets/new.csv", {"text": ["Tuvalu is sinking"]})
    patiently(lambda: "tweet_files" in ui.unsynced())
    assert ui.materialize(["report"]) == "FAILURE"
    (bench.study.root / "entities.csv").write_text("entity,action\nTuvalu,add\n")
    assert ui.materialize(ui.unsynced()) == "SUCCESS"
    patiently(lambda: not ui.unsynced())
    assert "Tuvalu" in set(bench.table("snippet_sentiment")["entity"])

    assets = set(ui.assets("groupName"))
    bench.set(entities={"min_mentoins": 2})
    assert "min_mentoins" in ui.server.stderr.readline()
    page.goto(f"{ui.url}/asset-groups")
    expect(page.get_by_text(re.compile(r"^\d_.*min_mentoins")).first).to_be_visible()
    assert assets < set(ui.assets("groupName"))


def test_automation_runs_once_for_each_change(tmp_path, serve):
    bench = Workbench(create_study(tmp_path / "study"))
    bench.set(
        automation={"schedule": True, "cron": "* * * * *", "sensor": True, "settle_seconds": 5}
    )
    broken = bench.study.raw / "tweets/cut.csv.gz"
    broken.write_bytes(b"\x1f\x8b\x08")
    ui = serve(bench)
    ui.both_skip("did not finish")
    assert ui.runs() == ["FAILURE"]
    broken.unlink()
    ui.both_skip("Nothing has changed")
    assert ui.runs() == ["FAILURE", "SUCCESS"]
    patiently(lambda: all("read_this_first" in name for name in ui.unsynced()))
    assert "raw/ is empty" in ui.server.stderr.readline()

    checks = "... on AssetChecks { checks { name executionForLatestMaterialization { status } } }"
    (check,) = ui.assets(f"assetChecksOrError {{ {checks} }}")["evaluation"]["checks"]
    assert check["executionForLatestMaterialization"]["status"] == "SKIPPED"

"""`climate-pipeline ui` with its daemon, in headless Chromium."""

import re
import shutil
import socket
import subprocess
from types import SimpleNamespace

import dagster as dg
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from climate_pipeline.commands.instance import dagster_home
from climate_pipeline_tests.studies import COMMAND, wait_for

pytestmark = pytest.mark.browser
expect.set_options(timeout=120_000)


@pytest.fixture
def serve(trained):
    servers = []

    def start():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        arguments = ["ui", trained.study.root, "--port", str(port), "--no-browser"]
        server = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True)
        servers.append(server)
        assert "The Dagster UI is at" in server.stderr.readline()
        instance = dg.DagsterInstance.from_config(str(dagster_home(trained.study)))
        return SimpleNamespace(url=f"http://127.0.0.1:{port}", pid=server.pid, instance=instance)

    yield start
    for server in servers:
        server.terminate()
        server.communicate(timeout=120)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1800, "height": 1100})
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def test_lineage_materializing_metadata_and_schedule(trained, serve, page):
    trained.write("tweets/new.csv", {"text": ["One more post"]})
    ui = serve()
    listening = {
        connection.laddr.ip
        for process in psutil.Process(ui.pid).children(recursive=True)
        for connection in process.net_connections("tcp")
        if connection.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}

    page.goto(f"{ui.url}/asset-groups")
    expect(page.get_by_text("model_inputs").first).to_be_visible()
    page.get_by_role("button", name="Materialize all").click()
    (run,) = wait_for(lambda: [run for run in ui.instance.get_runs() if run.is_finished], 300)
    assert run.is_success and "One more post" in set(trained.table("posts")["text"])

    page.goto(f"{ui.url}/assets/evaluation")
    expect(page.get_by_text("stance F1, sims, study (model-written").first).to_be_visible()
    page.goto(f"{ui.url}/assets/trends")
    page.get_by_text("[Show Markdown]").first.click()
    expect(page.locator("img[src^='data:image/png']").first).to_be_visible()
    page.goto(f"{ui.url}/assets/posts")
    expect(page.get_by_text("A pseudonym keyed by secret.key.")).to_be_visible()

    page.goto(f"{ui.url}/automation")
    expect(page.get_by_text("rebuild", exact=True)).to_be_visible()
    expect(page.get_by_text("At 03:00 AM").first).to_be_visible()

    trained.set(gat={"dropout": 0.1})

    def shows_as_out_of_date():
        page.goto(f"{ui.url}/assets/climatesent_gat")
        expect(page.get_by_text("ClimateSent-GAT: does a reply agree?").first).to_be_visible()
        page.wait_for_timeout(2000)
        return page.get_by_text("Unsynced").count()

    wait_for(shows_as_out_of_date)


def test_the_sensor_and_the_schedule_tick_under_the_daemon(trained, serve):
    trained.set(
        automation={"schedule": True, "cron": "* * * * *", "sensor": True, "settle_seconds": 2}
    )
    instance = serve().instance

    def skipped(name):
        states = [
            state for state in instance.all_instigator_state() if state.instigator_name == name
        ]
        ticks = [
            t for s in states for t in instance.get_ticks(s.instigator_origin_id, s.selector_id)
        ]
        return any("Nothing has changed" in (tick.skip_reason or "") for tick in ticks)

    wait_for(lambda: skipped("new_files") and skipped("rebuild"), 240)
    assert not instance.get_runs()
    trained.write("tweets/new.csv", {"text": ["One more post"]})
    (run,) = wait_for(lambda: [run for run in instance.get_runs() if run.is_finished], 300)
    assert run.is_success and run.tags["dagster/sensor_name"] == "new_files"
    assert "One more post" in set(trained.table("posts")["text"])

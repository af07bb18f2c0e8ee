"""A study from its raw files to the report, through Dagster."""

import re
from shutil import which

import networkx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from climate_pipeline_tests.findings.recomputed import numbers_by_part, recomputed
from climate_pipeline_tests.studies import metadata

ON_X = "task == 'stance' and group == 'x' and label == 'deny' and period == 'all'"


def read_sheet(bench, name):
    return pd.read_csv(bench.study.output / f"audit/{name}.csv", dtype=str)


def page(bench):
    return (bench.study.output / "report.html").read_text()


@pytest.fixture(scope="module")
def audited(found, tmp_path_factory):
    bench = found.copy_to(tmp_path_factory.mktemp("audited") / "study")
    sheet, frames = read_sheet(bench, "stance"), read_sheet(bench, "frame")
    stances = np.where(sheet["text"].str.contains("is a hoax|What a hoax"), "deny", "believe")
    sheet = sheet.assign(
        topic=np.where(sheet["text"].str.contains("Lunch|Oil"), "off topic", "On topic"),
        stance=stances,
        stance_2=np.where(sheet.index % 20, stances, "ambiguous"),
    )
    # As a spreadsheet may save it: sorted, and with another separator and letter case.
    saved = sheet.sort_values("text").rename(columns=str.upper)
    saved.to_csv(bench.study.raw / "done.csv", sep=";", index=False)
    frames["frame"] = np.where(frames["text"].str.contains("hope"), "health", "other")
    bench.write("frames.csv", frames)
    bench.set(report={"example_posts": False})
    assert "stance_predictions" not in bench.run()
    return bench


def test_shares_count_on_topic_posts_with_and_without_retweets(found):
    trends = found.table("findings/trends")
    both = trends.query(ON_X).set_index("retweets").loc[["with", "without"]]
    assert list(both["denominator"]) == [540, 480]
    assert list(both["share"]) == pytest.approx([180 / 540, 180 / 480])
    assert set(trends["method"]) == {"model count"} and (trends["low"] < trends["high"]).all()
    assert set(trends["task"]) == {"topic", "stance", "claim", "agreement"}
    assert trends.query("task == 'claim' and group == 'x'")["denominator"].max() == 180


def test_audit_labels_correct_the_shares_and_reach_no_model(audited):
    assert audited.table("labels").empty
    trends = audited.table("findings/trends")
    share = trends.query(f"{ON_X} and retweets == 'with'").iloc[0]
    assert share["method"] == "corrected" and share["low"] < 120 / 540 < share["high"]
    assert share["high"] < share["model_count"]
    assert trends.query("task == 'frame'")["label"].nunique() == 5
    for words in ("PPI++", "Krippendorff", "Precision", "audit labels alone"):
        assert words in page(audited)


@pytest.mark.parametrize("study", ["found", "audited"])
def test_every_number_in_the_report_follows_from_the_tables(request, study):
    bench = request.getfixturevalue(study)
    shown, expected = numbers_by_part(page(bench)), recomputed(bench)
    assert sum(map(len, shown.values())) > 100
    assert {part: left for part in shown if (left := shown[part] - expected[part])} == {}


def test_the_report_opens_with_the_shares_and_the_planted_gap(found):
    headlines = re.findall('class="headline">(.*)</li>', page(found))
    stances = found.table("stance_predictions").merge(found.table("topic_predictions"), on="uid")
    counted = stances.query("topic == 'on_topic'")["stance"]
    assert f"of {len(counted)} on-topic posts" in headlines[0] and len(headlines) <= 5
    assert f"and {(counted == 'deny').mean():.1%} (" in headlines[0]
    assert headlines[1].startswith("Denial is higher where party is ‘Red’ (100.0% of 120) than")
    assert headlines[2] == "No clear trend over time was found in denial."
    assert "Nobody answers this question yet" in page(found)
    assert "<blockquote>" in page(found)


def test_the_report_quotes_posts_only_when_asked(audited):
    assert "<blockquote>" not in page(audited)


def test_the_network_opens_as_gexf_and_the_flat_table_has_a_row_per_post(audited):
    graph = networkx.read_gexf(audited.study.output / "export/reply_network.gexf")
    ((source, target, edge),) = graph.edges(data=True)
    authors = audited.table("replies").loc[0, ["reply_author", "parent_author"]]
    assert [source, target] == [f"reddit:{author}" for author in authors]
    assert (edge["weight"], edge["disagree"], edge["sign"]) == (83, 27, pytest.approx(29 / 83))
    flat = pd.read_csv(audited.study.output / "export/labelled_posts.csv")
    assert sorted(flat["uid"]) == sorted(audited.table("posts")["uid"])
    assert {"time", "community", "author", "party", "p_deny", "frame_p_costs"} < set(flat)
    assert (flat["frame_audit"].count(), flat["agreement"].count()) == (200, 83)


def test_no_user_name_and_no_formula_gets_out(audited):
    output = audited.study.output
    shown = [output / "report.html", *output.glob("export/*"), *output.glob("charts/*/*.[sj]*")]
    assert len(shown) > 15 and not [file for file in shown if "secret" in file.read_text()]
    facts = metadata(audited.execute())
    assert "secret_" not in str(facts) and "Stance: of" in str(facts["report"])
    assert facts["trends"]["chart"].startswith("![chart](data:image/png")
    for file in output.glob("[ae]*/*.csv"):
        cells = pd.read_csv(file, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=+@]|-\D").any()


@pytest.mark.browser
def test_the_report_works_offline_in_chromium(found):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        tab, events = browser.new_page(offline=True), []
        tab.on("request", lambda request: events.append(request.url))
        tab.on("dialog", events.append)
        tab.on("console", events.append)
        tab.goto(address := (found.study.output / "report.html").as_uri())
        assert events == [address]
        assert "<script>alert(1)</script>" in tab.locator("blockquote").first.inner_text()
        assert tab.locator("i").count() == 0
        sizes = tab.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
        assert len(sizes) > 8 and all(sizes)
        for width in (375, 1280):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") == width

import re
from shutil import which

import networkx
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from climate_pipeline.findings.observations import topic_terms
from climate_pipeline.settings import Findings
from climate_pipeline_tests.findings.made_up import tweets
from climate_pipeline_tests.studies import failures, metadata

ON_X = "task == 'stance' and group == 'x' and label == 'deny'"
AUDIT_ASSETS = ["tweet_files", "audit_labels", "audit_sample", "trends"]


def denial(bench, retweets="with"):
    rows = bench.table("findings/trends").query(f"{ON_X} and retweets == '{retweets}'")
    return rows.set_index("period")


def read_sheet(bench, name="stance.csv"):
    return pd.read_csv(bench.study.output / "audit" / name, dtype=str)


def filled_in(bench):
    sheet = read_sheet(bench)
    denies = sheet["text"].str.contains("is a hoax")
    return sheet.assign(stance=denies.map({True: "deny", False: "believe"}))


def test_shares_count_on_topic_posts_with_and_without_retweets(found):
    both = pd.DataFrame([denial(found, way).loc["all"] for way in ("with", "without")])
    assert list(both["denominator"]) == [540, 480]
    assert list(both["share"]) == pytest.approx([180 / 540, 180 / 480])
    assert (
        denial(found)["denominator"].drop("all").sum() == 540 and "Jan 2020" in denial(found).index
    )


def test_without_audit_labels_every_share_is_a_model_count(found):
    trends = found.table("findings/trends")
    assert set(trends["method"]) == {"model count"} and trends[["low", "high"]].isna().all(
        axis=None
    )


def test_a_threads_title_puts_its_comments_on_topic(found):
    rows = found.table("findings/trends").query("task == 'stance' and group == 'reddit'")
    assert set(rows["denominator"]) == {41}


def test_a_study_of_something_else_counts_its_own_target():
    assert topic_terms(Findings(), "nuclear power") == ["nuclear power"]
    assert "co2" in topic_terms(Findings(), "Climate action")


def test_a_users_column_groups_whatever_its_letter_case(found, bench):
    rows = found.table("findings/trends").query("by == 'party' and period == 'all'")
    rows = rows.query("label == 'deny' and retweets == 'with'").set_index("group")
    assert rows["denominator"].to_dict() == {"=Blue<i>": 420, "Red": 120}
    assert rows.loc["Red", "share"] == 1
    bench.set(findings={"columns": ["partie"]})
    assert "Party" in failures(bench.execute(assets=["observations"]))[0]


def test_the_network_opens_as_gexf_and_the_shared_table_holds_no_text(found):
    graph = networkx.read_gexf(found.study.output / "export/reply_network.gexf")
    ((source, target, edge),) = graph.edges(data=True)
    assert [source, target] == found.table("replies").loc[
        0, ["reply_author", "parent_author"]
    ].tolist()
    assert (edge["weight"], edge["disagree"], edge["sign"]) == (83, 27, pytest.approx(29 / 83))
    shared = pd.read_csv(found.study.output / "export/shareable_labels.csv", dtype=str)
    assert set(shared["id"]) == set(found.raw("tweets/a.csv")["id"])
    assert not {"text", "author", "uid", "time"} & set(shared)


def test_no_user_name_and_no_formula_gets_out(bench):
    output = bench.study.output
    shown = [output / "report.html", *output.glob("export/*"), *output.glob("charts/*/*.[sj]*")]
    assert len(shown) > 15 and not [file for file in shown if "secret" in file.read_text()]
    result = bench.execute()
    assert result.success and "secret_" not in str(metadata(result))
    assert metadata(result)["trends"]["chart"].startswith("![chart](data:image/png")
    for file in output.glob("[ae]*/*.csv"):
        cells = pd.read_csv(file, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=+@]|-\D").any()


def test_audit_labels_correct_the_share_and_reach_no_model(bench):
    sheet = read_sheet(bench)
    assert list(sheet) == ["audit_key", "text", "target", "stance"] and sheet["stance"].isna().all()
    # As a spreadsheet may save it: sorted, and with another separator and letter case.
    saved = filled_in(bench).sort_values("text").rename(columns=str.upper)
    saved.to_csv(bench.study.raw / "done.csv", sep=";", index=False)
    rebuilt = bench.run()
    assert bench.table("labels").empty and "stance_predictions" not in rebuilt
    whole = denial(bench).loc["all"]
    assert whole["method"] == "corrected" and whole["low"] < 120 / 540 < whole["high"]
    assert whole["high"] < whole["model_count"]
    assert (denial(bench)["audit_labels"] >= 30).all() and len(denial(bench)) > 3
    assert "95% interval" in (page := (bench.study.output / "report.html").read_text())
    assert "PPI++" in page


def test_later_posts_get_their_chance_and_earlier_labels_stay(bench):
    bench.write("done.csv", first := filled_in(bench))
    bench.write("tweets/b.csv", tweets(600, "2021-01-01", 2 * 10**18 + 1))
    bench.set(seed=7)
    assert "audit labels do not correct" in bench.run()["trends"]["notes"]
    sheet = read_sheet(bench)
    assert sheet.dropna(subset="stance")["audit_key"].tolist() == first["audit_key"].tolist()
    assert 80 < sheet["stance"].isna().sum() < 120
    rows = denial(bench)
    assert rows.loc["all", "method"] == "model count"
    assert set(rows.loc[rows["end"] < "2020-10-02", "method"]) == {"corrected"}
    assert set(rows.loc[rows["start"] >= "2021-01-01", "method"]) == {"model count"}

    bench.write("done.csv", filled_in(bench))
    assert bench.execute(assets=AUDIT_ASSETS).success
    assert set(denial(bench)["method"]) == {"corrected"}


def test_a_sheet_filled_in_where_it_lies_is_never_overwritten(bench):
    filled = filled_in(bench)
    filled.to_csv(bench.study.output / "audit/stance.csv", index=False)
    for size in (50, 60):
        bench.set(audit={"posts": size})
        notes = metadata(bench.execute(assets=["audit_sample"]))["audit_sample"]["notes"]
        assert "Kept your stance.csv" in notes and read_sheet(bench).equals(filled)
        assert len(read_sheet(bench, "stance-2.csv")) == size


def test_labels_for_another_target_are_kept_but_not_used(bench):
    bench.write("done.csv", filled_in(bench).assign(target="nuclear power"))
    assert bench.execute(assets=AUDIT_ASSETS).success
    assert set(denial(bench)["method"]) == {"model count"}
    assert read_sheet(bench)["stance"].count() == 200


def test_two_labels_for_one_audit_row_name_both_files(bench):
    bench.write("one.csv", filled_in(bench)[:1].assign(stance="deny"))
    bench.write("two.csv", filled_in(bench)[:1].assign(stance="believe"))
    (failure,) = failures(bench.execute(assets=AUDIT_ASSETS))
    assert "raw/one.csv, row 2" in failure and "raw/two.csv, row 2" in failure


def test_the_report_leaves_out_what_does_not_apply_and_quotes_only_when_asked(bench):
    report = bench.study.output / "report.html"
    assert re.findall(r'section id="(\w+)', report.read_text()) == [
        "findings",
        "reading",
        "methods",
    ]
    assert "<blockquote>" in report.read_text()
    bench.set(report={"example_posts": False})
    assert set(bench.run()) == {"report"} and "<blockquote>" not in report.read_text()


@pytest.mark.browser
@pytest.mark.parametrize("width", [375, 1280])
def test_the_report_works_offline_in_chromium(found, width):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", events.append)
        page.on("console", events.append)
        page.goto(address := (found.study.output / "report.html").as_uri())
        assert events == [address]
        assert "<script>alert(1)</script>" in page.locator("blockquote").first.inner_text()
        sizes = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
        assert len(sizes) == page.locator("figure").count() > 8 and all(sizes)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert f"{204 / 581:.1%}" in page.locator(".figure.deny").first.inner_text()

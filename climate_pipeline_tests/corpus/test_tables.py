import csv
import gzip
import io
import json
import lzma
import zipfile
from compression import zstd

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climate_pipeline.corpus.readers import sources
from climate_pipeline.corpus.readers.files import MAX_TEXT, read_file
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import BUILT_IN, towards
from climate_pipeline.settings import FileSettings
from climate_pipeline_tests.corpus.reading import lines, read

TABLE = pd.DataFrame(
    {
        "id": ["1231600000000000001", "007", "1231600000000000003"],
        "text": ['Café “owners”, farmers; "all"\nof us', "NA", "null"],
        "date": ["2020-02-13 10:30", "2020-03-01 00:00", "2021-12-31 23:59"],
        "stance": ["believe", "deny", "ambiguous"],
        "party": ["Green", "None", "NA"],
    }
)
CSV = TABLE.to_csv(index=False)


def dated(layout):
    return TABLE.assign(date=pd.to_datetime(TABLE["date"]).dt.strftime(layout)).to_csv(index=False)


def binary(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("export/posts.csv", CSV)
        archive.writestr("__MACOSX/._posts.csv", b"\0\5")


def workbook(buffer):
    with pd.ExcelWriter(buffer) as book:
        pd.DataFrame({"About": ["Wave 1"]}).to_excel(book, sheet_name="Notes", index=False)
        table = TABLE.assign(date=pd.to_datetime(TABLE["date"]))
        table.to_excel(book, sheet_name="Posts", index=False, startrow=2)


AS_SAVED = {
    "clean.csv": CSV,
    "semicolons.csv": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t"),
    "pipes.txt": TABLE.to_csv(index=False, sep="|"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "cp1252.csv": CSV.encode("cp1252"),
    "utf16.txt": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "title.csv": "Climate posts, wave 1\n,,,,\n\n" + CSV + "\n,,,,\n",
    "UPPER.CSV": TABLE.rename(columns={"id": "Tweet ID", "text": " TEXT"}).to_csv(index=False),
    "spelling.csv": TABLE.assign(stance=["FAVOR", " Against", "none"]).to_csv(index=False),
    "day-first.csv": dated("%d/%m/%Y %H:%M"),
    "month-first.csv": dated("%m/%d/%y %I:%M %p"),
    "month-names.csv": dated("%d %B %Y %H:%M"),
    "twitter-dates.csv": dated("%a %b %d %H:%M:%S +0000 %Y"),
    "posts.csv.gz": gzip.compress(CSV.encode()),
    "posts.csv.zst": zstd.compress(CSV.encode()),
    "posts.csv.xz": lzma.compress(CSV.encode()),
    "one-line.json": TABLE.to_json(orient="records"),
    "posts.zip": binary(zipped),
    "posts.jsonl": TABLE.to_json(orient="records", lines=True),
    "list.json": TABLE.to_json(orient="records", indent=2),
    "by-column.json": TABLE.to_json(),
    "wrapped.json": json.dumps({"data": TABLE.to_dict("records")}),
    "posts.parquet": binary(TABLE.to_parquet),
    "posts.xlsx": binary(workbook),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    found = read(tmp_path, {name: AS_SAVED[name]}, kept=["party"])
    posts = found.posts.merge(found.labels, on="uid")
    assert found.counts == {"read": 3}
    assert list(posts["id"]) == list(TABLE["id"])
    assert list(posts["text"]) == list(TABLE["text"])
    assert list(posts["time"]) == list(pd.to_datetime(TABLE["date"], utc=True))
    assert list(posts["label"]) == list(TABLE["stance"])
    assert [json.loads(extra)["party"] for extra in posts["extra"]] == list(TABLE["party"])


@given(
    texts=st.lists(st.text("ab é,;|\t\"'\n", min_size=1).filter(str.strip), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
)
def test_any_texts_survive_a_csv(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("csv") / "posts.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [row.post.text for row in read_file(path, path.name, FileSettings())] == texts


def test_json_as_python_and_the_platforms_write_it(tmp_path):
    content = lines({"text": "NaN 🔥 cut \ud83d", "score": float("nan")})
    assert read(tmp_path, {"a.jsonl": content}).texts == ["NaN 🔥 cut ?"]


def test_one_cp1252_byte_garbles_no_other_row(tmp_path):
    content = "text\nUp 2 °C – “wow” 🔥\n".encode() + "Café\n".encode("cp1252")
    assert read(tmp_path, {"a.csv": content}).texts == ["Up 2 °C – “wow” 🔥", "Café"]


def test_a_row_that_cannot_be_a_post_is_rejected_with_its_line(tmp_path):
    deep = '{"text": "a", "x": ' + "[" * 2000 + "]" * 2000 + "}\n"
    content = lines({"text": "One"}, {"text": "[Two]"}, {"text": {"a": 1}}) + deep
    assert read(tmp_path, {"a.jsonl": content}).rejected.to_numpy().tolist() == [
        ["a.jsonl", 3, "the text is JSON, not a post"],
        ["a.jsonl", 4, "not valid JSON: depth limit exceeded"],
    ]


def test_json_within_the_limit_of_nesting_is_read(tmp_path):
    deep = '{"text": "Deep", "x": ' + "[" * 1000 + "]" * 1000 + "}\n"
    assert list(read(tmp_path, {"a.jsonl": deep}).posts["text"]) == ["Deep"]


def test_one_column_keeps_its_commas(tmp_path):
    assert read(tmp_path, {"a.csv": 'text\nHot, dry\n"Wet, cold"\n'}).texts == [
        "Hot, dry",
        "Wet, cold",
    ]


def test_a_post_that_holds_a_columns_name_is_no_header(tmp_path):
    found = read(tmp_path, {"a.csv": 'Date:,2020\ntext\nFirst\n""\n\nNo, comment, thanks\n'})
    assert (found.texts, found.counts) == (
        ["First", "No, comment, thanks"],
        {"read": 2, "deleted": 1},
    )


def test_quotes_are_text_in_a_tsv_that_quotes_nothing(tmp_path):
    found = read(tmp_path, {"a.tsv": 'id\ttext\n1\t"Hoax, he said\n2\t"No" I said\n3\tEnd\n'})
    assert found.texts == ['"Hoax, he said', '"No" I said', "End"]


def test_every_row_is_accounted_for(tmp_path):
    rows = [
        "id,text,date",
        "1,First coal,2020-01-01",
        "1,First coal,2020-01-01",
        '2,"Stray quote on coal,2020-01-01',
        "3,[deleted] ,2020-01-01",
        "4,Too, many,2020-01-01",
        "5,Old coal,2001-01-01",
        "6,Odd coal,yesterday",
        '7,"Last, coal",2020-01-02',
    ]
    found = read(tmp_path, {"a.csv": "\n".join(rows)}, filters={"since": "2010-01-01"})
    assert found.texts == ["First coal", "Last, coal"]
    assert found.counts == {"read": 2, "duplicate": 1, "filtered": 1, "deleted": 1, "rejected": 3}
    assert found.rejected.to_numpy().tolist() == [
        ["a.csv", 4, "a quote is not closed where its cell ends"],
        ["a.csv", 6, "4 cells under 3 headings"],
        ["a.csv", 8, "'yesterday' is not a date"],
    ]


@pytest.mark.parametrize("id", ["1.2316E+18", "1231600000000000000"])
def test_rounded_ids_merge_nothing(tmp_path, id):
    found = read(tmp_path, {"a.csv": f"id,text\n{id},One\n{id},Two\n{id},Two\n"})
    assert found.texts == ["One", "Two", "Two"]
    assert found.posts["uid"].is_unique


def test_tables_that_number_their_own_rows_stay_apart(tmp_path):
    files = {f"{n}.csv": f"id,parent_id,text\n1,,Parent {n}\n2,1,Reply {n}\n" for n in "ab"}
    assert read(tmp_path, files).pairs == [("Parent a", "Reply a"), ("Parent b", "Reply b")]


@pytest.mark.parametrize(
    "header",
    ["parent_text,reply_text,agreement", "Parent,Reply,Label", "body_parent,body_child,label"],
)
def test_a_table_of_pairs(tmp_path, header):
    found = read(
        tmp_path, {"a.csv": f"{header}\nHot,Yes,Agree\nHot,No,disagree\nCold,Yes,neutral\n"}
    )
    labelled = found.replies.merge(found.labels, on="uid")
    assert found.pairs == [("Hot", "Yes"), ("Hot", "No"), ("Cold", "Yes")]
    assert list(labelled["label"]) == ["agree", "disagree", "neutral"]
    assert found.counts == {"read": 3}


def test_labels_join_from_another_file(tmp_path):
    files = {
        "a.csv": "id,parent_id,text\n1,,Hot\n2,1,No\n",
        "stance.csv": "tweetid;stance;emotions\n1;pro;x\n2;denier;x\n9;pro;x\n",
        "agreement.csv": "id,label\n2,disagree\n1,neutral\n",
    }
    found = read(tmp_path, files)
    stances = found.posts.merge(found.labels, on="uid")
    assert list(stances["label"]) == ["believe", "deny"]
    assert list(found.replies.merge(found.labels, on="uid")["label"]) == ["disagree"]
    assert list(found.rejected["reason"]) == [
        "the parent of 1 is not among the posts",
        "the row has no text, and no post has the id 9",
    ]
    assert found.counts == {"read": 5, "rejected": 2}


def test_a_sheet_names_a_post_without_an_id_by_its_key(tmp_path):
    uid = read(tmp_path, {"a.csv": "text\nHot\n"}).posts["uid"][0]
    sheets = {"done.csv": f"id,stance\nrow-{uid},pro\n", "blank.csv": f"id,topic\nrow-{uid},\n"}
    found = read(tmp_path, {"a.csv": None, **sheets})
    assert found.labels[["uid", "label"]].to_numpy().tolist() == [[uid, "believe"]]


def test_any_question_takes_its_labels_from_a_column_of_its_name(tmp_path):
    questions = BUILT_IN | {"nuclear": towards("nuclear power", "nuclear")}
    files = {
        "a.csv": "id,text,topic,claim,nuclear,target\n1,Hot,On topic,Ice melts,pro,coal\n",
        "b.csv": "id,stance\n1,deny\n",
    }
    assert read(tmp_path, files, questions=questions).labels[
        ["task", "target", "label"]
    ].to_numpy().tolist() == [
        ["nuclear", "nuclear power", "favor"],
        ["stance", "climate change", "deny"],
        ["topic", "", "on_topic"],
    ]


def test_settings_explain_an_unusual_file(tmp_path):
    found = read(
        tmp_path,
        {"a.csv": "Inhalt,code,date\nHeiß,-1.0,01/02/2020\n"},
        columns={"text": "inhalt", "stance": "code"},
        labels={"-1": "deny"},
        date_order="day-first",
    )
    assert (found.texts, list(found.labels["label"])) == (["Heiß"], ["deny"])
    assert found.posts["time"][0] == pd.Timestamp("2020-02-01", tz="UTC")


LONG = "text\n" + "".join(f"Post number {n}\n" for n in range(5000))
REFUSED = {
    "rivals.csv": ("text,body\na,b\n", "both 'text' and 'body'"),
    "unnamed.csv": ("Inhalt,Datum\na,b\n", r"'Inhalt', 'Datum'.*--column text="),
    "numbers.csv": ("text,stance\na,1\n", r"numbers.csv, row 2: '1'.*Numbers differ"),
    "unknown.csv": ("text,stance\na,pro\nb,maybe\n", r"unknown.csv, row 3: 'maybe'"),
    "topic.csv": ("text,topic\na,ice\nb,off_topic\n", "row 2: 'ice' is no topic label"),
    "coded.csv": ("text,topic,label\na,ice,1\n", "Numbers differ"),
    "dates.csv": ("text,date\na,01/02/2020\n", r"'01/02/2020' could be day-first.*date_order"),
    "mixed.csv": ("text,date\na,13/02/2020\nb,02/13/2020\n", "mix two orders"),
    "target.csv": ("text,target\na,1\n", "'1' is not a statement"),
    "empty.csv": ("", "empty.csv holds no posts"),
    "years.csv": ("text,date\na,21-03-07\nb,22-04-08\n", "day-first or year-first"),
    "headless.csv": ("17,2020-01-05,It is far too warm for January\n", "has no header"),
    "nested.json": (json.dumps([{"tweet": {"a": "b"}}]), "none of its columns"),
    "header.csv": ("id,text\n", "header.csv holds no posts"),
    "broken.jsonl": (lines({"text": "a"}) + '{"x\n{"y\n', "broken.jsonl is mostly unreadable"),
    "deep.jsonl": ('{"text":' + "[" * 2000 + "]" * 2000 + "}\n", "deep.jsonl holds no posts"),
    "long.csv": ("text\n" + "a" * (MAX_TEXT + 1), "over 100,000 characters"),
    "cut.csv.gz": (gzip.compress(LONG.encode())[:-200], "cut.csv.gz is cut short"),
    "cut.csv.zst": (zstd.compress(LONG.encode())[:-200], "cut.csv.zst is cut short"),
    "cut.zip": (binary(zipped)[:-30], "cut.zip is cut short"),
    "cut.xlsx": (binary(workbook)[:-300], "cut.xlsx is cut short"),
    "cut.parquet": (binary(TABLE.to_parquet)[:-30], "cut.parquet is cut short"),
    "posts.pkl": (b"\x80\x04.", "posts.pkl is in no format"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(tmp_path, name):
    content, message = REFUSED[name]
    with pytest.raises(PipelineError, match=message):
        read(tmp_path, {name: content})


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINE", 100)
    with pytest.raises(PipelineError, match="line 2: longer than 100"):
        read(tmp_path, {"a.csv": "text\n" + "a" * 101})

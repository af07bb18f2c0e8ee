import re
import tomllib
from pathlib import Path

import pytest

from climate_pipeline import settings
from climate_pipeline.errors import PipelineError
from climate_pipeline.settings import Settings
from climate_pipeline.settings.study_file import new_study_file
from climate_pipeline.study import TEMPLATES, Study, create_study

FORMAT_1 = Path(settings.__file__).with_name("format_1.toml").read_text()


def opened(folder, text):
    (folder / "study.toml").write_text(text)
    return Study(folder).settings()


def test_a_new_study_holds_a_dozen_settings_and_valid_examples(tmp_path):
    assert create_study(tmp_path).settings().model_dump() == Settings().model_dump()
    text = (tmp_path / "study.toml").read_text()
    assert "format = 2\n" in text and len(re.findall(r"(?m)^\w+ = ", text)) <= 13
    examples = opened(tmp_path, re.sub(r"(?m)^# (?=\[|\w+ = )", "", text))
    assert examples.files["tweets/wave*.csv"].labels["-1"] == "deny"
    assert examples.filters.since.year == 2020


@pytest.mark.parametrize(
    "template",
    [
        *(file.read_text() for file in sorted(TEMPLATES.glob("*.toml"))),
        "[encoder]\nepochs = 1\n[encoder.rows_of]\nwaterloo = 5\n[audit]\nposts = 9",
        'seed = 1\n[questions.wind]\ntarget = "wind power"\n[filters]\nsince = 2020-01-01',
    ],
    ids=lambda text: str(len(text)),
)
def test_a_new_study_keeps_all_that_its_template_sets(tmp_path, template):
    wanted = Settings.model_validate(tomllib.loads(template))
    assert opened(tmp_path, new_study_file(wanted)).model_dump() == wanted.model_dump()


def test_format_1_gets_todays_defaults_and_keeps_the_users_choices(tmp_path):
    assert not opened(tmp_path, FORMAT_1).model_fields_set
    edited = FORMAT_1.replace("seed = 42", "seed = 7").replace("window = 30", "window = 9")
    edited += '[files."a.csv"]\ndate_order = "day-first"\n'
    found = opened(tmp_path, edited)
    assert found.model_dump(exclude_unset=True) == {
        "seed": 7,
        "sentiment": {"window": 9},
        "files": {"a.csv": {"date_order": "day-first"}},
    }
    assert found.sentiment.model == "shipped"
    assert (tmp_path / "study.toml").read_text() == edited


def test_in_format_2_an_old_default_is_a_choice(tmp_path):
    model = tomllib.loads(FORMAT_1)["sentiment"]["model"]
    assert opened(tmp_path, f'format = 2\n[sentiment]\nmodel = "{model}"').sentiment.model == model


@pytest.mark.parametrize("template", ["sample", "papers", "shipped"])
def test_init_overwrites_nothing(tmp_path, template):
    (tmp_path / "raw").mkdir()
    mine = [tmp_path / name for name in ("entities.csv", "raw/README.md")]
    for file in (*mine, tmp_path / ".gitignore"):
        file.write_text("mine")
    assert create_study(tmp_path, template).settings() != Settings()
    assert [file.read_text() for file in mine] == ["mine", "mine"]
    assert (tmp_path / ".gitignore").read_text().startswith("mine\nsecret.key\n")
    with pytest.raises(PipelineError, match="already a study"):
        create_study(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[gat]\ndropuot = 0.1", "gat: unknown setting 'dropuot'. Did you mean 'dropout'"),
        ("[gat]\ndropout = 2", "gat.dropout: .* less than 1, not 2"),
        ('corpora = ["semeval"]', "corpora: .*'semeval2016'.*, not 'semeval'"),
        ("seed = ", "is not valid TOML"),
        ("format = 3", "format"),
        ("format = 1\ngat = 3", "gat: "),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(PipelineError, match=message):
        Study(tmp_path).settings()


def test_the_key_is_made_once_and_kept_private(tmp_path):
    study = create_study(tmp_path)
    assert study.secret() == study.secret() != create_study(tmp_path / "other").secret()
    assert study.secret_file().stat().st_mode & 0o077 == 0


def test_a_key_that_went_missing_is_reported_once(tmp_path):
    study = create_study(tmp_path)
    study.secret()
    assert not study.key_notes()
    study.output.mkdir()
    (study.output / "posts.parquet").touch()
    study.secret_file().unlink()
    study.secret()
    assert "new pseudonym" in study.key_notes()[0] and not study.key_notes()

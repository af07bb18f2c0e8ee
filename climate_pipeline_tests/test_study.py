import pytest

from climate_pipeline.errors import PipelineError
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study, create_study


def test_a_new_study_spells_out_the_defaults_and_valid_examples(tmp_path):
    study = create_study(tmp_path)
    assert study.settings() == Settings()
    text = (tmp_path / "study.toml").read_text()
    for example in ("[files.", "columns =", "labels =", "date_order =", "since =", "until ="):
        text = text.replace(f"# {example}", example)
    (tmp_path / "study.toml").write_text(text)
    assert study.settings().files["tweets/wave*.csv"].labels["-1"] == "deny"
    assert study.settings().filters.since.year == 2020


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
        ('corpora = ["semeval"]', "corpora: .*'semeval2016', not 'semeval'"),
        ("seed = ", "is not valid TOML"),
        ("format = 2", "format"),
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

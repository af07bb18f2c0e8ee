"""The public corpora: where they are, who labelled them, and how to read them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.readers.post import Post, Row
from climate_pipeline.questions import CLIMATE_CHANGE
from climate_pipeline.runtime.downloads import fetch
from climate_pipeline.settings import FileSettings

_GITHUB = "https://raw.githubusercontent.com"
_FIRST_SNOWFLAKE_MILLISECOND = 1288834974657


@dataclass(frozen=True)
class PublicFile:
    name: str
    checksum: str
    address: str
    split: str | None = None
    """Its official split. `development` is divided into train and validation."""

    def fetch(self) -> Path:
        return fetch(self.name, self.checksum, f"{_GITHUB}/{self.address}")


@dataclass(frozen=True)
class PublicCorpus:
    platform: str
    credit: str
    terms: str
    files: tuple[PublicFile, ...]
    settings: FileSettings
    amend: Callable[[Post], None] = lambda post: None

    def rows(self, file: PublicFile) -> Iterator[Row]:
        for row in read_file(file.fetch(), file.name, self.settings, self.platform):
            if post := row.post:
                post.provenance, post.official_split, post.extra = self.credit, file.split, None
                self.amend(post)
            yield row


def _amend_waterloo(post: Post) -> None:
    post.target = CLIMATE_CHANGE
    post.text = (post.text or "").replace("$q$", "'")
    post.time = (int(post.id or 0) >> 22) + _FIRST_SNOWFLAKE_MILLISECOND


def _amend_climatestance(post: Post) -> None:
    post.target = "climate action"


def _amend_semeval(post: Post) -> None:
    post.text = (post.text or "").replace("#SemST", "")


def _debagreement(*files: PublicFile) -> PublicCorpus:
    return PublicCorpus(
        "reddit",
        "DEBAGREEMENT, crowd-labelled (Pougué-Biyong et al. 2021)",
        "CC BY 4.0",
        files,
        FileSettings(labels={"0": "disagree", "1": "neutral", "2": "agree"}),
    )


_DEBAGREEMENT = (
    PublicFile(
        "debagreement/train.csv",
        "git-blob:1f05082746da06c6e750f10456908ee67d1fc9c0",
        "isabellelorge/contradiction/18f7e1a05088dfd7060e725efddfe87b8ee5a54d/data/train.csv",
    ),
    PublicFile(
        "debagreement/dev.csv",
        "sha256:9c4c1e3e5d96ad0cc98ffb4edf3ef5083cfd01724838821e1044d9e16fc3746e",
        "isabellelorge/contradiction/18f7e1a05088dfd7060e725efddfe87b8ee5a54d/data/dev.csv",
    ),
    PublicFile(
        "debagreement/test.csv",
        "sha256:53ed7d0f967b9f69cf30c92a21db8094320f490948fc63a960b6ff233e57ff90",
        "isabellelorge/contradiction/18f7e1a05088dfd7060e725efddfe87b8ee5a54d/data/test.csv",
    ),
)
_WATERLOO = (
    PublicFile(
        "waterloo/sample_data.csv",
        "sha256:71ea93776e3c41ce960b371f912626f8e42c05a8e5213d611c6df2188db9a98d",
        "edwardcqian/climate_change_sentiment/0eb65dad4d0aa970290507404234908bf633adf1/"
        "data/sample_data.csv",
    ),
)
_CLIMATESTANCE = (
    PublicFile(
        "climatestance/train.parquet",
        "sha256:5c5dc1455a479f32184b0f73148de264e39229cee633757c26ec3c6b7539a9b2",
        "tcalamai/acl_climateNLPtoolbox/9f541fc90ae85c95aeb5862a47456c69c7f2729e/"
        "experiments/data/green_nlp_tasks/climateStance/train.pkl",
        "train",
    ),
    PublicFile(
        "climatestance/dev.parquet",
        "sha256:1c0d9080a84d380411ac0a3dd9afe0f4067708e6a7e49f21bebab02c0283a6a3",
        "tcalamai/acl_climateNLPtoolbox/9f541fc90ae85c95aeb5862a47456c69c7f2729e/"
        "experiments/data/green_nlp_tasks/climateStance/dev.pkl",
        "validation",
    ),
    PublicFile(
        "climatestance/test.parquet",
        "sha256:5ed1ac018b585c089f7b03375132621110cae80c61c0035d5bed7d942c891d0d",
        "tcalamai/acl_climateNLPtoolbox/9f541fc90ae85c95aeb5862a47456c69c7f2729e/"
        "experiments/data/green_nlp_tasks/climateStance/test.pkl",
        "test",
    ),
)
_SEMEVAL2016 = (
    PublicFile(
        "semeval2016/semeval2016-task6-trainingdata.txt",
        "sha256:882660f548ca54874a59fa633065535f9a0f6ae2a00fb767bf2d9e2b0c2e617f",
        "emsrc/SemEval2016_T6_Stance_Detection/38d177f3c2c49c369f6e84b2a50f694aeb464c46/"
        "semeval2016-task6-trainingdata.txt",
        "development",
    ),
    PublicFile(
        "semeval2016/trialdata-all-annotations.txt",
        "sha256:69c9f166c740f9efc765f5c73afa1e5652368278a47ef1a68aeb99b46a71e6cb",
        "HLT-HITSZ/TPDG/40cf839907f9f06896f078727fc0da053e57078a/"
        "data/trialdata-all-annotations.txt",
        "development",
    ),
    PublicFile(
        "semeval2016/SemEval2016-Task6-subtaskA-testdata-gold.txt",
        "sha256:a7a70dfb4ef0976634c36415cd1fa47df0d71175c7a624bccb53a6ecb30dc3f0",
        "ghazaleh-mahmoodi/Climate_Activism_Stance_Detection/834840a44da85564374317a806518975a74a488e/"
        "data/SemEval2016-Task6-subtaskA-testdata-gold.txt",
        "test",
    ),
)

CORPORA = {
    "debagreement": _debagreement(*_DEBAGREEMENT),
    "debagreement-fifth": _debagreement(*_DEBAGREEMENT[1:]),
    "waterloo": PublicCorpus(
        "x",
        "labelled at the University of Waterloo (Chris Bauch)",
        "no licence stated",
        _WATERLOO,
        FileSettings(
            columns={"stance": "sentiment"},
            labels={"-1": "deny", "0": "ambiguous", "1": "believe", "2": "ambiguous"},
        ),
        _amend_waterloo,
    ),
    "climatestance": PublicCorpus(
        "x",
        "ClimateStance-2022 (Vaid et al. 2022), text from Calamai et al.",
        "no licence stated",
        _CLIMATESTANCE,
        FileSettings(labels={"0": "ambiguous", "1": "believe", "2": "deny"}),
        _amend_climatestance,
    ),
    "semeval2016": PublicCorpus(
        "x",
        "SemEval-2016 task 6 (Mohammad et al. 2016)",
        "cite, do not redistribute",
        _SEMEVAL2016,
        FileSettings(),
        _amend_semeval,
    ),
}

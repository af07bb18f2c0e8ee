"""The public corpora: who labelled them, on what terms, and how to read them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from climate_pipeline.corpus.public import layouts
from climate_pipeline.corpus.public.files import BundledFile, PublicFile, files_of
from climate_pipeline.corpus.public.model_labelled import LABELS_FOLDER, TEXTS, ModelLabels
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.readers.post import Post, Row
from climate_pipeline.questions import CLIMATE_CHANGE
from climate_pipeline.runtime.files import file_digest
from climate_pipeline.settings import FileSettings

Reader = Callable[[PublicFile], Iterable[Row]]

_FIRST_SNOWFLAKE_MILLISECOND = 1288834974657
_NO_LICENCE = "no licence stated"


@dataclass(frozen=True)
class PublicCorpus:
    credit: str
    terms: str
    files: tuple[PublicFile, ...]
    read: Reader
    platform: str = ""
    """The platform for whose studies its scores are a guide."""
    version: str = ""
    """Changes with whatever the package adds to the files."""
    tests_other_targets: bool = False
    """Whether its scores are a guide for a stance towards anything but climate change."""

    def rows(self, file: PublicFile) -> Iterator[Row]:
        for row in self.read(file):
            if post := row.post:
                post.provenance, post.extra = self.credit, None
                post.official_split = post.official_split or file.split
            yield row


def _as_table(
    platform: str, settings: FileSettings, amend: Callable[[Post], None] = lambda post: None
) -> Reader:
    """Reads a file as a user's would be."""

    def read(file: PublicFile) -> Iterator[Row]:
        for row in read_file(file.fetch(), file.name, settings, platform):
            if row.post:
                amend(row.post)
            yield row

    return read


def _as_rows(file: PublicFile, posts: Iterable[Post]) -> Iterator[Row]:
    for number, post in enumerate(posts, 1):
        post.platform, post.ref = post.platform or "reddit", post.id
        yield Row(file.name, number, post)


def _in_layout(layout: Callable[[Path], Iterable[Post]]) -> Reader:
    return lambda file: _as_rows(file, layout(file.fetch()))


def _model_labelled(
    name: str,
    texts: str,
    *sources: str,
    platform: str = "reddit",
    keeps_threads: bool = True,
    terms: str = _NO_LICENCE,
    tests_other_targets: bool = False,
) -> dict[str, PublicCorpus]:
    labels = ModelLabels(name, sources, keeps_threads)

    def read(file: PublicFile) -> Iterator[Row]:
        return _as_rows(file, labels.posts(file))

    credit = f"model-labelled; {texts}"
    corpus = PublicCorpus(
        credit, terms, labels.files, read, platform, labels.version, tests_other_targets
    )
    return {name: corpus}


def _model_written(name: str) -> dict[str, PublicCorpus]:
    path = LABELS_FOLDER / f"{name}.csv"
    files = (BundledFile(f"model_labels/{path.name}", file_digest(path), "", "train"),)
    credit, read = "model-written and model-labelled", _as_table("reddit", FileSettings())
    return {name: PublicCorpus(credit, "part of this package", files, read)}


def _amend_waterloo(post: Post) -> None:
    post.target = CLIMATE_CHANGE
    post.text = (post.text or "").replace("$q$", "'")
    post.time = (int(post.id or 0) >> 22) + _FIRST_SNOWFLAKE_MILLISECOND


def _amend_climatestance(post: Post) -> None:
    post.target = "climate action"


def _amend_semeval(post: Post) -> None:
    post.text = (post.text or "").replace("#SemST", "")


def _debagreement(files: tuple[PublicFile, ...]) -> PublicCorpus:
    settings = FileSettings(labels={"0": "disagree", "1": "neutral", "2": "agree"})
    credit = "DEBAGREEMENT, crowd-labelled (Pougué-Biyong et al. 2021)"
    return PublicCorpus(credit, "CC BY 4.0", files, _as_table("reddit", settings), "reddit")


_WATERLOO = FileSettings(
    columns={"stance": "sentiment"},
    labels={"-1": "deny", "0": "ambiguous", "1": "believe", "2": "ambiguous"},
)
_CLIMATESTANCE = FileSettings(labels={"0": "ambiguous", "1": "believe", "2": "deny"})

CORPORA = {
    "debagreement": _debagreement(files_of("debagreement/")),
    "debagreement-fifth": _debagreement(files_of("debagreement/")[1:]),
    "waterloo": PublicCorpus(
        "labelled at the University of Waterloo (Chris Bauch)",
        _NO_LICENCE,
        files_of("waterloo/"),
        _as_table("x", _WATERLOO, _amend_waterloo),
        "x",
    ),
    "climatestance": PublicCorpus(
        "ClimateStance-2022 (Vaid et al. 2022), text from Calamai et al.",
        _NO_LICENCE,
        files_of("climatestance/", train="train", validation="dev", test="test"),
        _as_table("x", _CLIMATESTANCE, _amend_climatestance),
        "x",
    ),
    "semeval2016": PublicCorpus(
        "SemEval-2016 task 6 (Mohammad et al. 2016)",
        "cite, do not redistribute",
        files_of("semeval2016/", test="testdata", development=""),
        _as_table("x", FileSettings(), _amend_semeval),
        "x",
    ),
    "climatereddit-annotated": PublicCorpus(
        "ClimateReddit, labelled by two people (Vaid et al. 2022)",
        _NO_LICENCE,
        files_of("climatereddit/Reddit", test=""),
        _in_layout(layouts.climatereddit),
        "reddit",
    ),
    "cards": PublicCorpus(
        "CARDS, labelled by people (Coan et al. 2021)",
        "Apache-2.0; the training copy CC BY 4.0",
        files_of("cards/", train="train", validation="valid", test="test"),
        _in_layout(layouts.cards),
    ),
    "flicc": PublicCorpus(
        "FLICC's tweets, labelled by people (Zanartu et al.)",
        "MIT",
        files_of("flicc/", train=""),
        _in_layout(layouts.flicc),
    ),
    "vast": PublicCorpus(
        "VAST, crowd-labelled (Allaway and McKeown 2020)",
        _NO_LICENCE,
        files_of("vast/", train="train", validation="val", test="test"),
        _in_layout(layouts.vast),
        tests_other_targets=True,
    ),
    **_model_labelled("reddit-threads", "comments collected by Brian Schiller", "reddit_threads/"),
    **_model_labelled(
        "youtube", "comments collected by egar1296", "youtube/", platform="youtube", terms="MIT"
    ),
    **_model_labelled("reddit-titles", "posts collected by JoeyRomness", "reddit_titles/"),
    **_model_labelled("climatereddit", "comments of Vaid et al. 2022", "climatereddit/Pseudo"),
    # No study of the climate is like it, whatever its platform.
    **_model_labelled("reddit-other", "texts collected by leahrnh", "reddit_other/", platform=""),
    **_model_labelled(
        "debagreement-comments",
        "comments of Pougué-Biyong et al. 2021",
        "debagreement/dev",
        "debagreement/test",
        terms="CC BY 4.0",
    ),
    **_model_labelled(
        "waterloo-claims", "tweets of the University of Waterloo", "waterloo/", platform="x"
    ),
    **_model_labelled("entity-mentions", "posts of several corpora", *TEXTS, platform=""),
    **_model_labelled(
        "climate-targets", "posts of several corpora", *TEXTS, platform="", tests_other_targets=True
    ),
    # It is the targets that are held out. Its posts' threads may still be trained on.
    **_model_labelled(
        "new-targets",
        "posts of several corpora",
        *TEXTS,
        platform="",
        keeps_threads=False,
        tests_other_targets=True,
    ),
    **_model_labelled("varied-targets", "posts of several corpora", *TEXTS, platform=""),
    **_model_written("arguments"),
    **_model_written("contrasts"),
}

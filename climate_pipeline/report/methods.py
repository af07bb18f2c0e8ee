"""Methods to paste into a paper, and the works that they cite."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.evaluation.choice import SHIPPED
from climate_pipeline.findings.scope import Scope
from climate_pipeline.questions import Question
from climate_pipeline.report import validity
from climate_pipeline.report.results import Results
from climate_pipeline.report.wording import listed, units

_LIBRARIES = ("dagster", "torch", "transformers", "spacy")
_REFERENCES = {
    "Angelopoulos et al. 2023": "Angelopoulos, Duchi and Zrnic (2023). PPI++: Efficient "
    "Prediction-Powered Inference. arXiv:2311.01453.",
    "Hu et al. 2022": "Hu et al. (2022). LoRA: Low-Rank Adaptation of Large Language Models. ICLR.",
    "Korn and Graubard 1998": "Korn and Graubard (1998). Confidence Intervals for Proportions with "
    "Small Expected Number of Positive Counts Estimated from Survey Data. Survey Methodology 24.",
    "Mohammad 2018": "Mohammad (2018). Word Affect Intensities. LREC.",
    "Newcombe 1998": "Newcombe (1998). Interval Estimation for the Difference between Independent "
    "Proportions: Comparison of Eleven Methods. Statistics in Medicine 17.",
    "Pougué-Biyong et al. 2021": "Pougué-Biyong et al. (2021). DEBAGREEMENT: A comment-reply "
    "dataset for (dis)agreement detection in online debates. NeurIPS Datasets and Benchmarks.",
    "arXiv:2407.07038": "Decoding Climate Disagreement: A Graph Neural Network-Based Approach to "
    "Understanding Social Media Dynamics (2024). arXiv:2407.07038.",
    "Upadhyaya et al. 2023": "Upadhyaya, Fisichella and Nejdl (2023). Intensity-Valued Emotions "
    "Help Stance Detection of Climate Change Twitter Data. IJCAI.",
    "Wilson 1927": "Wilson (1927). Probable Inference, the Law of Succession, and Statistical "
    "Inference. Journal of the American Statistical Association 22.",
}
_ADAPTER = "a LoRA adapter (Hu et al. 2022)"
_SHIPPED = {
    "posts": f"{_ADAPTER} that answers topic, stance, claim and entity sentiment in one pass, "
    "trained on model-labelled Reddit and YouTube comments and on tweets labelled by people",
    "replies": f"{_ADAPTER} trained on a fifth of DEBAGREEMENT (Pougué-Biyong et al. 2021)",
}
_PAPERS = {
    "sims": "SIMS (Upadhyaya et al. 2023)",
    "climatesent_gat": "ClimateSent-GAT (arXiv:2407.07038)",
}
_INTERVALS = (
    "Shares have 95% score intervals (Wilson 1927) on the effective sample size (Korn and Graubard "
    "1998), which allows for clustering by author and by thread. Retweets count as posts, and "
    "those of one text form a cluster."
)
_CORRECTION = (
    "Shares marked as corrected were estimated by PPI++ (Angelopoulos et al. 2023) from our labels "
    "for a random sample, which was stratified by the model's label and weighted by the strata's "
    "sizes."
)
_TESTS = (
    "Groups were compared by Newcombe's method (Newcombe 1998) on Clopper-Pearson intervals, and "
    "trends by a linear regression on the period's number with cluster-robust errors. A Bonferroni "
    "correction over all {:,} comparisons, with an equal part for each family of them, holds the "
    "chance of any false finding at 5%."
)


@dataclass
class Methods:
    scope: Scope
    has_keyword_sample: bool
    models_of: Callable[[str], list[str]]
    """The pretrained models that an asset ran, with their revisions."""
    starts_shipped: Mapping[str, bool]
    """By question, whether the study's own encoder goes on from the shipped one."""

    def paragraphs(self, corpora: Sequence[Results]) -> list[str]:
        parts = (self._labels, self._statistics, self._profiles)
        return [" ".join(part(corpora)) for part in parts]

    def references(self, paragraphs: Sequence[str], experiments: Sequence[str]) -> list[str]:
        papers = [
            work for work in _PAPERS.values() if any(work.split()[0] in one for one in experiments)
        ]
        cited = " ".join([*paragraphs, *papers])
        return [reference for key, reference in _REFERENCES.items() if key in cited]

    def _labels(self, corpora: Sequence[Results]) -> Iterator[str]:
        libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        yield f"We used climate-pipeline {version('climate-pipeline')} ({libraries})."
        if public := [results.corpus for results in corpora if results.corpus in CORPORA]:
            yield f"The corpora are: {'; '.join(f'{n}, {CORPORA[n].credit}' for n in public)}."
        bases = pd.concat(results.bases for results in corpora)
        answered: dict[str, list[str]] = {}
        for task, question in self.scope.questions.items():
            rows = bases[bases.index == task]
            if models := sorted({model for results in corpora for model in results.models(task)}):
                by = listed(self._model(question, model) for model in models)
                target = f" towards “{question.target}”" * bool(question.target)
                what = f"{task}{target} ({rows['counted'].sum():,} {units(question, self.scope)})"
                answered.setdefault(by, []).append(what)
        for by, questions in answered.items():
            yield f"The labels for {listed(questions)} are from {by}."
        yield from validity.llm_rows(corpora[0].tables)["statement"]
        if not (self.scope.goes_by_terms or self.has_keyword_sample):
            yield "A post is on topic if it has that label for topic."
        elif self.scope.terms:
            yield (
                "A post is on topic if its text or its thread's title holds a word that starts "
                f"with one of: {', '.join(self.scope.terms)}."
            )

    def _model(self, question: Question, model: str) -> str:
        described = _SHIPPED[question.table]
        own = _PAPERS | {
            f"{question.name}_regression": "a logistic regression on sentence embeddings,",
            f"{question.name}_encoder": (
                f"{described}, then" if self.starts_shipped[question.name] else f"{_ADAPTER},"
            ),
        }
        if model in own:
            described = f"{own[model]} trained on our labels"
        elif model != SHIPPED:
            return validity.labeller(question, model)
        backbones = self._names(f"{question.name}_predictions")
        return f"{described}, built on {backbones}" if backbones else described

    def _statistics(self, corpora: Sequence[Results]) -> Iterator[str]:
        yield _INTERVALS
        audits = pd.concat(results.rows("audit_summary") for results in corpora)
        audits = audits[audits["is_corrected"]]
        if len(audits):
            sizes = audits.groupby("task", sort=False)["usable"].sum()
            yield _CORRECTION
            yield f"It has {listed(f'{size:,} labels for {task}' for task, size in sizes.items())}."
        for row in audits.dropna(subset="unchecked").drop_duplicates("task").itertuples():
            yield f"The correction of {row.task} does not cover errors in {row.unchecked}."
        yield (
            f"All {'other ' * bool(len(audits))}shares are counts of a model's labels, and their "
            "intervals leave out its errors."
        )
        for results in corpora:
            for task, question in self.scope.questions.items():
                yield from validity.coder_agreement(task, results)
                yield from validity.audit_scores(question, results)
        if tests := sum(len(results.rows("comparisons")) for results in corpora):
            yield _TESTS.format(tests)

    def _profiles(self, corpora: Sequence[Results]) -> Iterator[str]:
        if any("themes" in results.tables and len(results.rows("themes")) for results in corpora):
            yield (
                "Themes are the clusters of a Gaussian mixture over the on-topic posts' embeddings "
                "from "
                f"{self._names('sentence_embeddings')}."
            )
        yield (
            f"Entities were proposed by spaCy ({self._names('named_entities')}), joined with a "
            "list of climate terms, and matched as whole words. The author's attitude to each is "
            f"from a model built on {self._names('snippet_sentiment')}."
        )
        yield (
            "Emotions are rates per word from the NRC Emotion Intensity Lexicon (Mohammad 2018), "
            "without filler and the words of the topic and of the entities that a post names."
        )
        yield "Figures about themes, entities and emotions rest on uncorrected model counts."

    def _names(self, asset: str) -> str:
        """Short revisions, and none of the folders above a local model."""
        names = (re.sub(r"@(\w{7})\w*$", r", revision \1", name) for name in self.models_of(asset))
        return " and ".join(Path(name).name if Path(name).is_absolute() else name for name in names)

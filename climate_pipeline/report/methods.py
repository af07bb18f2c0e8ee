"""A methods paragraph to paste into a paper, and the works that it cites."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.findings.schemas import CORRECTED
from climate_pipeline.runtime.parquet import query_frame, row_count

_LIBRARIES = ("dagster", "torch", "transformers", "spacy")
_REFERENCES = {
    "Angelopoulos et al. 2023": "Angelopoulos, Duchi and Zrnic (2023). PPI++: Efficient "
    "Prediction-Powered Inference. arXiv:2311.01453.",
    "Hu et al. 2022": "Hu et al. (2022). LoRA: Low-Rank Adaptation of Large Language Models. ICLR.",
    "Mohammad 2018": "Mohammad (2018). Word Affect Intensities. LREC.",
    "Mohammad et al. 2016": "Mohammad, Kiritchenko, Sobhani, Zhu and Cherry (2016). SemEval-2016 "
    "Task 6: Detecting Stance in Tweets. SemEval.",
    "Pougué-Biyong et al. 2021": "Pougué-Biyong et al. (2021). DEBAGREEMENT: A comment-reply "
    "dataset for (dis)agreement detection in online debates. NeurIPS Datasets and Benchmarks.",
    "arXiv:2407.07038": "Decoding Climate Disagreement: A Graph Neural Network-Based Approach to "
    "Understanding Social Media Dynamics (2024). arXiv:2407.07038.",
    "Upadhyaya et al. 2023": "Upadhyaya, Fisichella and Nejdl (2023). Intensity-Valued Emotions "
    "Help Stance Detection of Climate Change Twitter Data. IJCAI.",
    "Vaid et al. 2022": "Vaid, Pant and Shrivastava (2022). Towards Fine-grained Classification of "
    "Climate Change related Social Media Text. ACL Student Research Workshop.",
    "Wilson 1927": "Wilson (1927). Probable Inference, the Law of Succession, and Statistical "
    "Inference. Journal of the American Statistical Association 22.",
}
_SHIPPED_CORPORA = {
    "stance": "tweets labelled at the University of Waterloo (Chris Bauch), ClimateStance "
    "(Vaid et al. 2022) and SemEval-2016 (Mohammad et al. 2016)",
    "agreement": "a fifth of DEBAGREEMENT (Pougué-Biyong et al. 2021)",
}
_OWN_MODELS = {
    "sims": "SIMS (Upadhyaya et al. 2023)",
    "climatesent_gat": "ClimateSent-GAT (arXiv:2407.07038)",
}


@dataclass
class Methods:
    target: str
    topic_terms: list[str]
    models_of: Callable[[str], list[str]]
    """The pretrained models that an asset ran, with their revisions."""
    starts_shipped: Mapping[str, bool]

    def paragraph(self, tables: Mapping[str, Path]) -> str:
        sql = """
            SELECT task, corpus, model, count(*) AS rows FROM read_parquet($observations)
            GROUP BY ALL ORDER BY task DESC, corpus, model
        """
        used = query_frame(sql, observations=tables["observations"])
        libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
        credits = [
            f"{name}, {CORPORA[name].credit}" for name in used["corpus"].unique() if name in CORPORA
        ]
        sentences = [
            f"We used climate-pipeline {version('climate-pipeline')} ({libraries}).",
            credits and f"The corpora are: {'; '.join(credits)}.",
            *(self._labelling(task, rows) for task, rows in used.groupby("task", sort=False)),
            not row_count(tables["evaluation"]) and "No model was tested on labels from this data.",
            self.topic_terms
            and "Stance shares count the posts whose text or thread title holds a word that "
            f"starts with one of: {', '.join(self.topic_terms)}.",
            self._correction(pd.read_parquet(tables["trends"])),
            f"Entities were proposed by spaCy ({self._names('named_entities')}), joined with a "
            "list of climate terms, and matched as whole words. The sentiment around each mention "
            f"is from {self._names('snippet_sentiment')}, and only its direction is counted.",
            "Emotions are from the NRC Emotion Intensity Lexicon (Mohammad 2018), without the "
            "words of the topic and of the entities that a post names.",
            "Figures by entity, and the stances by which emotions are compared, are model counts.",
        ]
        return " ".join(str(sentence) for sentence in sentences if sentence)

    def references(self, tables: Mapping[str, Path]) -> list[str]:
        cited = self.paragraph(tables)
        for table, work in {"gat_corpus": "climatesent_gat", "sims_baselines": "sims"}.items():
            cited += _OWN_MODELS[work] * (table in tables and row_count(tables[table]) > 0)
        return [reference for key, reference in _REFERENCES.items() if key in cited]

    def _labelling(self, task: str, rows: pd.DataFrame) -> str:
        shipped = f"a LoRA adapter (Hu et al. 2022) trained on {_SHIPPED_CORPORA[task]}"
        own = (
            f"{shipped}, then" if self.starts_shipped[task] else "a LoRA adapter (Hu et al. 2022),"
        )
        models = " and ".join(
            shipped if name == "shipped" else f"{_OWN_MODELS.get(name, own)} trained on our labels"
            for name in rows["model"].unique()
        )
        count, backbones = rows["rows"].sum(), self._names(f"{task}_predictions")
        what = (
            f'The stance of {count:,} posts towards "{self.target}"'
            if task == "stance"
            else f"Whether each of {count:,} replies agrees with its parent"
        )
        return f"{what} was labelled by {models}, built on {backbones}."

    def _correction(self, trends: pd.DataFrame) -> str:
        corrected = trends[trends["method"] == CORRECTED]
        if corrected.empty:
            return "All shares are counts of the model's labels, not corrected for its errors."
        counts = corrected.groupby(["task", "corpus"])["audit_labels"].max().groupby("task").sum()
        sample = " and ".join(f"{count:,} for {task}" for task, count in counts[::-1].items())
        return (
            f"Shares with a 95% interval were corrected with labels for a random sample ({sample}) "
            "by PPI++ (Angelopoulos et al. 2023), with score intervals (Wilson 1927) on the "
            "effective sample size, which take posts as independent. The others are model counts."
        )

    def _names(self, asset: str) -> str:
        """Short revisions, and none of the folders above a local model."""
        names = (re.sub(r"@(\w{7})\w*$", r", revision \1", name) for name in self.models_of(asset))
        return " and ".join(Path(name).name if Path(name).is_absolute() else name for name in names)

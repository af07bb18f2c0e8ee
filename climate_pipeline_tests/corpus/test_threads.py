import numpy as np
import pandas as pd
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from climate_pipeline.corpus.threads import own_rows, shards_with_ancestors
from climate_pipeline.models.gat import ClimateSentGat, as_data
from climate_pipeline.settings import Gat

COMMENTS = 30
LINKS = st.tuples(st.integers(0, COMMENTS - 1), st.integers(0, COMMENTS - 1))


@settings(max_examples=15)
@given(st.lists(LINKS, min_size=15, max_size=40, unique=True), st.integers(1, 9))
def test_the_gat_sees_in_shards_what_it_sees_in_the_whole(tmp_path_factory, links, size):
    torch.manual_seed(0)
    network = ClimateSentGat(4, Gat(heads=2)).eval()
    nodes = {"embedding": torch.randn(COMMENTS, 4), "sentiment": torch.randn(COMMENTS, 1)}
    nodes = {name: values.numpy() for name, values in nodes.items()}

    def labelled(pairs):
        graph = nodes | {"edge_index": pairs[["parent_uid", "reply_uid"]].to_numpy().T}
        logits, _ = network(as_data(graph, np.arange(len(pairs)), [], "cpu"))
        return pairs.assign(logit=logits[:, 0].detach().numpy())

    pairs = pd.DataFrame(links, columns=["parent_uid", "reply_uid"])
    pairs.to_parquet(table := tmp_path_factory.mktemp("pairs") / "pairs.parquet")
    shards = [own_rows(labelled(rows)) for rows in shards_with_ancestors(table, [*pairs], size)]
    assert max(map(len, shards)) == size
    found = pd.concat(shards, ignore_index=True)[[*pairs, "logit"]]
    pd.testing.assert_frame_equal(found, labelled(pairs), atol=1e-5)

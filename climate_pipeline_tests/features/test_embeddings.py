import numpy as np
from sentence_transformers import SentenceTransformer

from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.features.tokens import TokenEmbedder, load_tokens
from climate_pipeline.settings import Tokens


def test_sentence_embeddings_equal_the_librarys(tiny, runtime):
    texts = ["the sea is rising", "no", "the sea is rising"]
    expected = SentenceTransformer(tiny["encoder"], device="cpu").encode(texts)
    found = SentenceEmbedder(tiny["encoder"], runtime).embed(texts)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_tokens_are_stored_unpadded_in_16_bits(tiny, runtime, tmp_path):
    settings = Tokens(model=tiny["encoder"], text_tokens=6, affect_tokens=4)
    TokenEmbedder(settings, "words", runtime).save(["the sea " * 9, "no"], [["sea"], []], tmp_path)
    tokens, _ = load_tokens(tmp_path)
    assert isinstance(tokens.values, np.memmap) and tokens.values.dtype == np.float16
    assert list(np.diff(tokens.offsets)) == [6, 3, 3, 2]
    text, affect = tokens.padded(np.array([1]), settings)
    assert list(text.reshape(6, -1).any(axis=1)) == [True] * 3 + [False] * 3
    assert list(affect.reshape(4, -1).any(axis=1)) == [True] * 2 + [False] * 2

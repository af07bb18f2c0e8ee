import pandas as pd
import pytest
import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime import context
from climate_pipeline.runtime.cache import Store, remembered
from climate_pipeline.runtime.device import choose_hardware
from climate_pipeline.runtime.files import replacing
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.settings import Compute


def as_bytes(texts):
    return [text.encode() for text in texts]


def test_a_missing_device_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(PipelineError, match="'cuda' is not available"):
        choose_hardware(Compute(device="cuda"))


def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over_or_refused(monkeypatch):
    def no_kernel(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nSearch for more")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert choose_hardware(Compute()).device.type == "cpu"
    with pytest.raises(PipelineError, match=r"no kernel image is available\)\. Choose"):
        choose_hardware(Compute(device="cuda"))


@pytest.mark.parametrize(
    ("has", "wanted", "chosen"),
    [
        (["avx2", "avx512_bf16"], "auto", "bfloat16"),
        (["avx2"], "auto", "mixed int8"),
        (["avx2"], "fp32", "float32"),
        (["neon"], "auto", "float32"),
    ],
)
def test_the_precision_is_the_fastest_that_the_cpu_has(monkeypatch, has, wanted, chosen):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(has, True))
    assert choose_hardware(Compute(device="cpu", precision=wanted)).precision == chosen


def test_an_interrupted_cache_keeps_its_finished_shards(tmp_path):
    items, computed = [str(n) for n in range(3000)] * 2, []

    def compute(new):
        if len(computed) == 1024 and not (tmp_path / "resumed").exists():
            raise KeyboardInterrupt
        computed.extend(new)
        return [item.encode() for item in new]

    with pytest.raises(KeyboardInterrupt):
        remembered(Store(), tmp_path / "cache", items, compute, "Work")
    (tmp_path / "resumed").touch()
    assert remembered(Store(), tmp_path / "cache", items, compute, "Work") == [
        i.encode() for i in items
    ]
    assert computed == items[:3000]


@pytest.mark.parametrize("kept", [0, 50, 4096, 3 * 4096, -4096, -3000, -1])
def test_a_cache_that_was_cut_short_is_rebuilt(tmp_path, kept):
    file, items = tmp_path / "cache", [f"{number} " * 500 for number in range(40)]
    remembered(Store(), file, items, as_bytes, "Work")
    file.write_bytes(file.read_bytes()[:kept])
    for computed in (40, 0):
        store = Store()
        assert remembered(store, file, items, as_bytes, "Work") == as_bytes(items)
        assert store.count() == computed


def test_results_are_kept_by_the_precision_in_use_and_the_codes_version(tmp_path, monkeypatch):
    def computes(cpu_has, precision="auto"):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {cpu_has: True})
        runtime = context.Runtime(Compute(device="cpu", precision=precision), tmp_path)
        runtime.per_text("work", "model", ["text"], as_bytes)
        return runtime.store.count()

    monkeypatch.setattr(context, "_hardware", choose_hardware)
    assert computes("avx512_bf16") and computes("avx2") and computes("neon")
    assert not computes("avx2", "bf16") and not computes("avx2", "fp32")
    monkeypatch.setattr(context, "CODE_VERSION", context.CODE_VERSION + 1)
    assert computes("avx2")


@pytest.mark.parametrize("folder", ["language=de", "Wave [2023]", "a*", 'it\'s "é" {a,b}?'])
def test_a_folders_name_does_not_change_what_a_query_reads(tmp_path, folder):
    for name, language in ((folder, "en"), ("another", "fr")):
        (tmp_path / name).mkdir()
        pd.DataFrame({"language": [language]}).to_parquet(tmp_path / name / "posts.parquet")
    file = tmp_path / folder / "posts.parquet"
    found = query_frame(
        "FROM read_parquet($one) UNION FROM read_parquet($all)", one=file, all=[file]
    )
    assert found.to_dict("list") == {"language": ["en"]}


def test_a_failed_write_keeps_the_old_folder(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("good")
    with pytest.raises(OSError), replacing(tmp_path / "model") as draft:
        draft.mkdir()
        (draft / "weights").write_text("half")
        raise OSError
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "weights"]
    assert (tmp_path / "model/weights").read_text() == "good"

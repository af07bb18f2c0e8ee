import pytest
import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.cache import Store, remembered
from climate_pipeline.runtime.device import choose_hardware
from climate_pipeline.runtime.files import replacing
from climate_pipeline.settings import Compute


def test_a_missing_device_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(PipelineError, match="'cuda' is not available"):
        choose_hardware(Compute(device="cuda"))


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bf16_is_chosen_only_where_it_is_native(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert choose_hardware(Compute(device="cpu")).dtype == dtype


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


def test_a_failed_write_keeps_the_old_folder(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("good")
    with pytest.raises(OSError), replacing(tmp_path / "model") as draft:
        draft.mkdir()
        (draft / "weights").write_text("half")
        raise OSError
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "weights"]
    assert (tmp_path / "model/weights").read_text() == "good"

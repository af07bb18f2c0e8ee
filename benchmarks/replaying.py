"""The command, but its networks compute one row of each length and repeat it for the others.

Its labels mean nothing. It builds a large study in minutes, so that an update of it can be timed.
"""

from climate_pipeline.cli import main
from climate_pipeline.runtime.transformer import Tokenized

_infer, _known = Tokenized.infer, {}


def _replayed(tokens, forward, device):
    def repeated(inputs):
        rows, length = inputs["input_ids"].shape
        key = forward.__qualname__, id(getattr(forward, "__self__", None)), length
        if key not in _known:
            _known[key] = forward({name: column[:1] for name, column in inputs.items()})
        return _known[key].expand(rows, -1)

    return _infer(tokens, repeated, device)


if __name__ == "__main__":
    Tokenized.infer = _replayed
    main()

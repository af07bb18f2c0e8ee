"""The command, but its networks compute one row of each length and repeat it for the others.

Its labels mean nothing. It builds a large study in minutes, so that all else can be timed.
"""

from itertools import count

from climate_pipeline.cli import main
from climate_pipeline.runtime.transformer import Tokenized

# Fresh results now and then keep the labels about as mixed as real ones.
_CALLS_PER_RESULT = 32
_infer, _calls, _known = Tokenized.infer, count(), {}


def _replayed(tokens, forward, device):
    def repeated(inputs):
        rows, length = inputs["input_ids"].shape
        key = forward.__qualname__, id(getattr(forward, "__self__", None)), length
        if key not in _known:
            _known[key] = forward({name: column[:1] for name, column in inputs.items()})
        return _known[key].expand(rows, -1)

    if next(_calls) % _CALLS_PER_RESULT == 0:
        _known.clear()
    return _infer(tokens, repeated, device)


if __name__ == "__main__":
    Tokenized.infer = _replayed
    main()

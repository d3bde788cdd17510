"""Sentences as vectors, from a small ONNX model. No process loads one as it starts."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from recommender.vectors import unit

# In order of preference: the 8-bit model is a quarter of the size and twice as fast.
_MODEL_FILES = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"]
_MOST_TOKENS = 128
_MOST_CHARACTERS = 1500
_BATCH = 16
_LEAST_READABLE = 0.2
# A common word in each script. A model that has to spell it letter by letter has not learned the
# script, and would report the likeness of spellings as one of meanings.
_COMMON_WORDS = {
    r"\p{scx=Arabic}": "الجامعة",
    r"\p{Armenian}": "համար",
    r"\p{Bengali}": "বাংলাদেশ",
    r"\p{Cyrillic}": "человек",
    r"\p{Devanagari}": "लेकिन",
    r"\p{Georgian}": "საქართველო",
    r"\p{Han}": "中华人民共和国",
    r"\p{Hangul}": "대한민국",
    r"\p{Hebrew}": "ישראל",
    r"\p{Hiragana}\p{Katakana}ー": "ありがとう",
    r"\p{Tamil}": "மற்றும்",
    r"\p{Thai}": "ประเทศ",
}


class ModelUnavailable(Exception):
    pass


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        # The other cores are for answering learners.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        settings = Tokenizer.from_file(tokenizer)
        settings.padding, settings.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = settings.compile()
        self.width: int = self._mean_states([self._tokenizer.encode("").ids]).shape[1]
        unknown = "".join(script for script, word in _COMMON_WORDS.items() if not self._knows(word))
        self._unread = regex.compile(f"[{unknown}\0]+")

    def _knows(self, word: str) -> bool:
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return 2 * len(ids) <= len(word) and bool(self._tokenizer.decode(ids))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text, or of zeros if the model can read hardly any of it."""
        readable = [self._readable(text[:_MOST_CHARACTERS]) for text in texts]
        tokens = [self._tokenizer.encode(text).ids for text in readable]
        rows = np.zeros((len(texts), self.width), np.float32)
        # Texts of like length share a batch, so that little of it is padding.
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            rows[batch] = self._mean_states([tokens[index] for index in batch])
        rows[[not text for text in readable]] = 0
        return unit(rows)

    def _readable(self, text: str) -> str:
        known = self._unread.sub(" ", text)
        # A stray year or abbreviation must not stand for a whole sentence.
        enough = sum(map(str.isalnum, known)) > _LEAST_READABLE * sum(map(str.isalnum, text))
        return known if enough else ""

    def _mean_states(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        lengths = np.array([len(ids) for ids in tokens])
        present = np.arange(lengths.max(initial=1)) < lengths[:, None]
        ids = np.zeros(present.shape, np.int64)
        ids[present] = np.concatenate(tokens)
        known = {"input_ids": ids, "attention_mask": present.astype(np.int64)}
        feed = {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}
        states = self._session.run(None, feed)[0]
        means: NDArray[np.float32] = (states * present[:, :, None]).sum(axis=1)
        means /= np.maximum(lengths, 1)[:, None]
        return means


@lru_cache(maxsize=1)
def load_embedder(name: str, downloads: Path) -> Embedder:
    """`name` is a folder, or a model on Hugging Face, which is fetched into `downloads` once."""
    try:
        folder = _folder(name, downloads)
        if not (Path(name).is_absolute() or is_fetched(name, downloads)):
            _fetch(name, folder)
        return Embedder(*_in_folder(folder))
    # The hub's client, the tokenizer and the runtime share no narrower base class.
    except Exception as error:
        raise ModelUnavailable(f"{type(error).__name__}: {error}") from error


def is_fetched(name: str, downloads: Path) -> bool:
    with suppress(FileNotFoundError):
        return bool(_in_folder(_folder(name, downloads)))
    return False


def _folder(name: str, downloads: Path) -> Path:
    return Path(name) if Path(name).is_absolute() else downloads / name.replace("/", "--")


def _in_folder(folder: Path) -> tuple[Path, Path]:
    for name in _MODEL_FILES:
        if (folder / name).is_file() and (folder / "tokenizer.json").is_file():
            return folder / name, folder / "tokenizer.json"
    raise FileNotFoundError(f"{folder} needs tokenizer.json and one of {', '.join(_MODEL_FILES)}")


def _fetch(name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    hf_hub_download(name, "tokenizer.json", local_dir=folder)
    for file in _MODEL_FILES:
        with suppress(RemoteEntryNotFoundError):
            hf_hub_download(name, file, local_dir=folder)
            return

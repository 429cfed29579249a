"""Downloads a pretrained model once. While its files are on disk and readable, nothing uses the network."""

import io
import re
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from models.common.errors import DownloadRequiredError, ModelError, PerexError, is_disk_full
from models.core.bundle import Progress
from models.encoder.model_source import (
    find_local_directory,
    get_hub_cache_directory,
    get_repository_directory,
    is_local,
    parse_hub_name,
)

type ProgressCallback = Callable[[Progress], None]

_SUPPORT_FILES = re.compile(
    r"((generation_|tokenizer_)?config|special_tokens_map|added_tokens|tokenizer)\.json"
    r"|merges\.txt|vocab\.(txt|json)|[^/]*\.model"
)
_WEIGHT_FORMATS = (
    re.compile(r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?"),
    re.compile(r"pytorch_model(-\d+-of-\d+)?\.bin(\.index\.json)?"),
)

_downloads_deferred = threading.Event()


def defer_downloads() -> None:
    """Make `download_model` raise DownloadRequiredError in this process, which may be killed at any time."""
    _downloads_deferred.set()


def download_model(source: str, on_progress: ProgressCallback = lambda progress: None) -> Path:
    """Return the directory with the config, tokenizer and weights of `source`, downloading them if absent."""
    if directory := find_local_directory(source):
        return directory
    if is_local(source):
        message = f"There is no config.json in {source}. Specify a directory that holds a Hugging Face model."
        raise ModelError("encoder_not_found", message, source=source)
    if _downloads_deferred.is_set():
        raise DownloadRequiredError(source)
    on_progress(Progress("downloading"))
    try:
        _download_snapshot(source, on_progress)
    except Exception as error:  # The hub client raises its own types, its HTTP library's and the system's.
        raise _convert_download_error(source, error) from None
    if not (directory := find_local_directory(source)):
        message = (
            f"{parse_hub_name(source)[0]} lacks a config, a tokenizer or weights. Specify another model."
        )
        raise ModelError("encoder_incomplete", message, source=source)
    _remove_damaged_files(source, directory)
    return directory


@contextmanager
def open_model_directory(
    source: str, on_progress: ProgressCallback = lambda progress: None
) -> Iterator[Path]:
    """Yield the directory of `source`. If the block fails, remove any damaged files and raise ModelError."""
    directory = download_model(source, on_progress)
    try:
        yield directory
    except PerexError, MemoryError:
        raise
    except Exception as error:
        if not is_local(source):
            _remove_damaged_files(source, directory)
        reason = str(error).partition("\n")[0][:300].rstrip(".")
        message = f"{source} can't be loaded: {reason}. Check its files, or specify another."
        raise ModelError("encoder_unreadable", message, source=source, reason=reason) from None


def _download_snapshot(source: str, on_progress: ProgressCallback) -> None:
    from filelock import FileLock
    from huggingface_hub import HfApi, RepoFile, snapshot_download

    repository, revision = parse_hub_name(source)
    entries = HfApi().list_repo_tree(repository, revision=revision)
    sizes = {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}
    stages = _plan_stages(sizes)
    tracker = _ProgressTracker(sum(sizes[name] for stage in stages for name in stage), on_progress)
    repository_directory = get_repository_directory(repository)
    repository_directory.mkdir(parents=True, exist_ok=True)
    with FileLock(repository_directory / "perex.lock"):
        for path in repository_directory.glob("blobs/*.incomplete"):  # Left by a cancelled download.
            path.unlink()
        for stage in stages:
            snapshot_download(
                repository,
                revision=revision,
                cache_dir=get_hub_cache_directory(),
                allow_patterns=stage,
                tqdm_class=tracker.build_tqdm_class(),
            )
            tracker.finish_stage(sum(sizes[name] for name in stage))


def _plan_stages(file_names: Collection[str]) -> list[list[str]]:
    """Return the files to download, never code. The weights and their index mark completion, so come last."""
    weights = next(filter(None, (list(filter(kind.fullmatch, file_names)) for kind in _WEIGHT_FORMATS)), [])
    stages = (
        list(filter(_SUPPORT_FILES.fullmatch, file_names)),
        [name for name in weights if not name.endswith(".json")],
        [name for name in weights if name.endswith(".json")],
    )
    return list(filter(None, stages))


class _ProgressTracker:
    """Merges the hub client's progress bars, for bytes received and written, into one rising fraction."""

    def __init__(self, total_bytes: int, on_progress: ProgressCallback) -> None:
        self._total_bytes, self._on_progress = max(1, total_bytes), on_progress
        self._finished_bytes = self._reported_bytes = 0
        self._lock = threading.Lock()

    def build_tqdm_class(self) -> Any:
        from tqdm import tqdm

        report_bytes = self._report_bytes

        class SilentBar(tqdm):  # type: ignore[type-arg, misc, unused-ignore]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

            def display(self, *_: Any, **__: Any) -> None:
                if self.unit == "B":
                    report_bytes(self.n)

            def close(self) -> None:
                self.disable = True  # A bar that is collected during a later stage must not count again.

        return SilentBar

    def finish_stage(self, stage_bytes: int) -> None:
        self._finished_bytes += stage_bytes
        self._report_bytes(0)

    def _report_bytes(self, stage_bytes: int) -> None:
        with self._lock:
            done_bytes = min(self._total_bytes, self._finished_bytes + stage_bytes)
            if done_bytes > self._reported_bytes:
                self._reported_bytes = done_bytes
                self._on_progress(Progress("downloading", done_bytes / self._total_bytes))


def _convert_download_error(source: str, error: Exception) -> ModelError:
    repository = parse_hub_name(source)[0]
    code = "download_failed"
    advice = "Check the connection and try again. For a computer without one, see perex fetch --help."
    if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
        code, advice = (
            "download_refused",
            "The hub has no such model, or refuses it. Check its name and revision.",
        )
    elif is_disk_full(error):
        code, advice = "disk_full", f"The disk of {get_hub_cache_directory()} is full. Free some space."
    elif isinstance(error, OSError) and error.strerror:
        code, advice = (
            "cache_unwritable",
            f"{error.strerror}: check the directory {get_hub_cache_directory()}.",
        )
    return ModelError(
        code,
        f"{repository} could not be downloaded. {advice}",
        repository=repository,
        path=str(get_hub_cache_directory()),
    )


def _remove_damaged_files(source: str, directory: Path) -> None:
    """Remove the files of `directory` whose checksums differ from the hub's, and then raise ModelError."""
    from huggingface_hub import HfApi

    repository, revision = parse_hub_name(source)
    mismatches = []
    with suppress(Exception):  # Without the hub there are no checksums, and no replacement either.
        cache_directory = get_hub_cache_directory()
        mismatches = (
            HfApi().verify_repo_checksums(repository, revision=revision, cache_dir=cache_directory).mismatches
        )
    for mismatch in mismatches:
        path = directory / mismatch["path"]
        # A file links to the repository's blob, which may link to the cache's shared store.
        blob = path.parent / path.readlink() if path.is_symlink() else path
        for target in (path.resolve(), blob, path):
            target.unlink(missing_ok=True)
    if mismatches:
        message = f"The download of {repository} was damaged and is removed. Try again."
        raise ModelError("download_damaged", message, repository=repository)

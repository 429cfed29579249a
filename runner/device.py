"""Resolves the requested device to one that works on this computer."""

import os
import platform
import re
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

from models.common.errors import ModelError
from models.common.io import decode_text

DEVICE_FILE = "target_device.txt"
_CHECKOUT_DIRECTORY = Path(__file__).parent.parent
_DEVICE_HINT = f"Put auto, cpu, cuda, cuda:N or mps in {DEVICE_FILE} or PEREX_DEVICE."
_TORCH_HINT = "See PEREX_TORCH in docs/install.md for a PyTorch build that supports it."


class DeviceChoice(NamedTuple):
    device: str
    """`cpu`, `cuda:N` or `mps`."""
    note: str | None = None
    """Why `auto` fell back to the CPU although the computer has a GPU driver."""


def get_requested_device() -> str:
    """Return PEREX_DEVICE, or else the device file of the working directory or of the checkout."""
    requested_device = (os.environ.get("PEREX_DEVICE") or _read_device_file()).strip().lower() or "auto"
    if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]{1,3})?", requested_device):
        raise ModelError(
            "device_invalid",
            f"{requested_device[:40]!r} is not a device. {_DEVICE_HINT}",
            device=requested_device[:40],
        )
    return "cuda:0" if requested_device == "cuda" else requested_device


def may_use_gpu(requested_device: str) -> bool:
    """Return whether resolving `requested_device` needs torch, whose import takes seconds."""
    return (requested_device in {"auto", "mps"} and _is_apple_silicon()) or (
        requested_device.startswith(("auto", "cuda")) and has_gpu_driver()
    )


def resolve_device(requested_device: str | None = None) -> str:
    """Return the device of `choose_device`. This may import torch, so the Interface never calls it."""
    return choose_device(requested_device or get_requested_device()).device


def choose_device(requested_device: str) -> DeviceChoice:
    """Return the first GPU that matches `requested_device` and passes `probe_gpu`.

    Without one, `auto` returns the CPU and a note, and a named GPU raises ModelError.
    """
    if requested_device in {"auto", "cpu"} and not may_use_gpu(requested_device):
        return DeviceChoice("cpu")
    gpus = list_gpus() if may_use_gpu(requested_device) else []
    failures = []
    for gpu in gpus:
        if requested_device in {"auto", gpu}:
            if (reason := probe_gpu(gpu)) is None:
                return DeviceChoice(gpu)
            failures.append(f"{gpu} failed a test computation ({reason}). {_TORCH_HINT}")
    if requested_device == "auto":
        no_gpu = f"There is a GPU driver, but PyTorch finds no device that it can use. {_TORCH_HINT}"
        return DeviceChoice("cpu", failures[0] if failures else no_gpu)
    reason = failures[0] if failures else f"PyTorch can use only {', '.join([*gpus, 'cpu'])} here."
    raise ModelError(
        "device_unavailable",
        f"The device {requested_device} is not available: {reason} {_DEVICE_HINT}",
        device=requested_device,
    )


def has_gpu_driver() -> bool:
    if sys.platform == "win32":
        return Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32/nvcuda.dll").exists()
    # NVIDIA, NVIDIA under WSL, and AMD, which PyTorch also calls cuda.
    paths = ("/dev/nvidiactl", "/proc/driver/nvidia", "/usr/lib/wsl/lib/libcuda.so.1", "/dev/kfd")
    return any(Path(path).exists() for path in paths)


def list_gpus() -> list[str]:
    import torch

    with warnings.catch_warnings(action="ignore"):  # An outdated driver is reported by `choose_device`.
        if torch.cuda.is_available():
            return [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return ["mps"] if torch.backends.mps.is_available() else []


@cache
def probe_gpu(device: str) -> str | None:
    """Run the encoder's kinds of kernel on `device`, and return the reason if that fails.

    PyTorch lists a card as available even if its build has no kernels for that card.
    """
    import torch
    from torch.nn import functional

    try:
        with warnings.catch_warnings(action="ignore"):
            rows = torch.eye(16, dtype=torch.float16, device=device)[None, None]
            attended = functional.scaled_dot_product_attention(rows @ rows, rows, rows)
            result = functional.layer_norm(functional.gelu(attended), [16])
            return None if result.isfinite().all().item() else "its results are not finite"
    except Exception as error:  # CUDA, ROCm and MPS each raise their own types.
        return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _read_device_file() -> str:
    for path in (Path(DEVICE_FILE), _CHECKOUT_DIRECTORY / DEVICE_FILE):
        if path.is_file():
            return decode_text(path.read_bytes(), errors="replace")
    return ""


def _is_apple_silicon() -> bool:
    return sys.platform == "darwin" and platform.machine() == "arm64"


def get_gpu_name(device: str) -> str:
    """Return the product name of the GPU `device`, with the versions that a bug report needs."""
    import torch

    if device == "mps":
        return f"Apple GPU, torch {torch.__version__}"
    gigabytes = torch.cuda.get_device_properties(device).total_memory / 1024**3
    return f"{torch.cuda.get_device_name(device)}, {gigabytes:.0f} GB, torch {torch.__version__}"


def measure_used_memory(device: str) -> int:
    """Return the bytes that all processes together use on the CUDA device `device`."""
    import torch

    free_bytes, total_bytes = torch.cuda.mem_get_info(device)
    return total_bytes - free_bytes

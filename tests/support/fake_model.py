"""A fake model that fails on command, in a real Runner. Importing this module registers its architecture.

An input's first word is the command. Marker files in the model's directory control it and record its calls.
"""

import os
import signal
import sys
import time
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.common.errors import InputError
from models.core import registry as architectures
from models.core.bundle import Progress
from models.core.catalog import get_user_models_directory, read_config
from models.core.config import ModelConfig
from models.core.datatypes import Scores, list_sentences
from models.encoder.download import download_model
from runner import device

architectures._PACKAGES["scripted"] = "scripted"
sys.modules["models.architectures.scripted.config"] = sys.modules["models.architectures.scripted.bundle"] = (
    sys.modules[__name__]
)

if os.environ.get("PEREX_TEST_GPU_DRIVER"):
    device.has_gpu_driver = lambda: True

_IMPORT_STATEMENT = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); import tests.support.fake_model"
)
PEREX_WITH_FAKE_MODEL = (sys.executable, "-c", f"{_IMPORT_STATEMENT}; from app.cli import main; main()")


class Config(ModelConfig):
    auxiliary: bool = False
    encoder: str = ""
    """A pretrained model that loading needs."""

    @property
    def is_auxiliary(self):
        return self.auxiliary

    @property
    def needs_weights(self):
        return False


class Echo(NamedTuple):
    input: str
    model: str
    pid: int
    batch_size: int


def add_fake_model(name, fields=""):
    directory = get_user_models_directory() / name
    directory.mkdir(parents=True)
    (directory / "config.toml").write_text(f'architecture = "scripted"\n{fields}')
    return read_config(directory)


def load(config, runtime):
    directory = config.directory
    if config.encoder:
        download_model(config.encoder)
    if (directory / "broken").exists():
        raise ValueError("the header is cut short")
    if (directory / "crash-on-load").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    if (directory / "download").exists():
        import_module("tqdm").tqdm.get_lock()  # As a real download does.
        runtime.on_progress(Progress("downloading", 0.25))
        _wait_while(lambda: (directory / "download").exists())

    def run_inputs(inputs):
        if inputs == ["torch"]:
            runtime.acquire_torch_device()
        if (directory / "late-download").exists():
            runtime.on_progress(Progress("downloading", 0.5))
        for item in inputs:
            command = item if isinstance(item, str) else list_sentences(item)[0]
            _execute_command(command.split()[0], directory, len(inputs))
        return [
            Echo(item, config.name, os.getpid(), len(inputs))
            if isinstance(item, str)
            else Scores(np.linspace(0.9, 0.1, len(list_sentences(item)), dtype=np.float32))
            for item in inputs
        ]

    return run_inputs


def _execute_command(command, directory, batch_size):
    is_first_call = not (directory / command).exists()
    (directory / command).touch()
    match command:
        case "wait":
            _wait_while(lambda: not (directory / "go").exists())
        case "hang":
            time.sleep(600)
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "refuse":
            raise InputError("fake_refusal", "This model refuses that text.")
        case "bug":
            raise KeyError("an unpublished " + "secret")
        case "greedy" if batch_size > 2:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2 GiB")
        case "enormous":
            np.empty(2**60, np.uint8)
        case "SIGKILL" | "SIGSTOP" if is_first_call:
            _signal_while_writing(signal.Signals[command])


def _signal_while_writing(signal_number):
    send = Connection._send

    def send_half(self, buffer, *arguments):
        if len(buffer) > 100_000:
            send(self, buffer[:50_000])
            os.kill(os.getpid(), signal_number)
        send(self, buffer, *arguments)

    Connection._send = send_half


def _wait_while(condition):
    while condition():
        time.sleep(0.01)

"""Builds batch input, and runs `perex batch` in a subprocess."""

import json
import subprocess

from tests.support.server import PEREX, TEST_TIMEOUT_SECONDS


def build_record(number, **options):
    text = (
        f"The river rose by {number + 2} metres overnight. Police closed the Škoda bridge at dawn. "
        f"About {number + 40} families left their homes. Forecasters expect more rain on Friday."
    )
    return {"id": f"r{number}", "articles": [{"text": text}], **options}


def write_records(path, records):
    path.write_text(
        "".join(json.dumps(record_fields, ensure_ascii=False) + "\n" for record_fields in records),
        encoding="utf-8",
    )
    return path


def read_results(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def build_command(input_path, output_path, *flags):
    return [PEREX, "batch", str(input_path), str(output_path), "--model", "lead", "--workers", "1", *flags]


def run_batch_command(input_path, output_path, *flags, **options):
    return subprocess.run(
        build_command(input_path, output_path, *flags),
        capture_output=True,
        encoding="utf-8",
        timeout=TEST_TIMEOUT_SECONDS,
        **options,
    )

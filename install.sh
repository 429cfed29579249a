#!/bin/sh
# Sets up .venv/, and does nothing if it is up to date. With --dev, adds the extras and the tools for tests.
set -eu
cd "$(dirname "$0")"

fail() {
    echo "perex: $*" >&2
    # A failed update must not cause a working environment to be deleted.
    [ ! -f .venv/installed ] || rm -f .venv/installing
    exit 1
}

# PyTorch and ONNX Runtime publish no wheels for these, and uv's error would read like a network failure.
if [ "$(uname)" = Darwin ]; then
    [ "$(uname -m)" = arm64 ] || fail "PyTorch and ONNX Runtime have no build for Intel Macs, so perex cannot run on one.
If this Mac has Apple silicon, the terminal is running under Rosetta: try arch -arm64 ./run.sh"
    macos_version=$(sw_vers -productVersion)
    [ "${macos_version%%.*}" -ge 14 ] ||
        fail "ONNX Runtime needs macOS 14 or later, and this is macOS $macos_version. Update macOS and run this again."
fi

version=$(tr -cd '0-9.' <.python-version)
checksum=$(cat .python-version pyproject.toml requirements.lock | cksum)
stamp=.venv/installed${1:-}

# The marker holds the process id of an install that is under way, or that was cut short.
while [ -f .venv/installing ] && ps -p "$(cat .venv/installing)" -o args= 2>/dev/null | grep -q install.sh; do
    sleep 1
done

# An environment can't be repaired if it is half installed, was moved, or has lost its Python.
if [ -f .venv/installing ] || [ "$(cat .venv/folder 2>/dev/null || pwd -P)" != "$(pwd -P)" ] ||
    ! .venv/bin/python -V 2>/dev/null | grep -q "^Python $version\."; then
    rm -rf .venv
fi
installed_torch=$(cat .venv/torch 2>/dev/null || true)
[ "$(cat "$stamp" 2>/dev/null)" = "$checksum" ] && [ "${PEREX_TORCH:-$installed_torch}" = "$installed_torch" ] && exit

echo "perex: installing into .venv/. The first time takes a few minutes." >&2
mkdir -p .venv
echo $$ >.venv/installing

# uv finds or fetches the right Python, and installs much faster than pip. Any Python can fetch uv.
uv=.venv/uv/bin/uv
if uv pip install --help 2>/dev/null | grep -q -e --torch-backend && uv pip install --help | grep -q -e --group; then
    uv=uv
elif [ ! -x "$uv" ]; then
    for python in "python$version" python3 /usr/bin/python3 python ""; do
        [ -n "$python" ] || fail "Python $version is needed. Install it from https://www.python.org/downloads/
(on Debian or Ubuntu, python3-venv is enough), or install uv, and run this again."
        "$python" -m venv --clear .venv/uv >/dev/null 2>&1 && break
    done
    .venv/uv/bin/python -m pip install --quiet --disable-pip-version-check uv ||
        fail "The installer, uv, could not be downloaded. Check the connection and run this again."
fi

# A newsroom may have its own certificates, or its own package index.
export UV_SYSTEM_CERTS=1
[ -z "${PIP_INDEX_URL:-}" ] || export UV_DEFAULT_INDEX="${UV_DEFAULT_INDEX:-$PIP_INDEX_URL}"

[ -x .venv/bin/python ] || "$uv" venv --quiet --allow-existing --python "$version" .venv ||
    fail "Python $version is not installed and could not be downloaded.
Install it from https://www.python.org/downloads/ and run this again."

if [ "${1:-}" = --dev ]; then
    set -- --editable . --requirements pyproject.toml --all-extras --group dev
else
    set -- --editable .
fi
install_packages() {
    "$uv" pip install --python .venv "$@"
}

# On Linux, PyPI's PyTorch brings several GB of CUDA, which is of no use without an NVIDIA card.
default_torch=pypi
if [ "$(uname)" = Linux ] && [ ! -e /dev/nvidiactl ] && ! command -v nvidia-smi >/dev/null; then
    default_torch=cpu
fi
requested_torch=${PEREX_TORCH:-${installed_torch:-$default_torch}}
# Every build has the same version number, so uv would keep the installed one.
[ "${installed_torch:-$requested_torch}" = "$requested_torch" ] || set -- "$@" --reinstall-package torch

torch=$requested_torch
if [ "$torch" != pypi ]; then
    # The lock file pins the CUDA libraries of PyPI's build. Every other build pins its own.
    grep -Ev '^(nvidia-|cuda-|triton)' requirements.lock >.venv/constraints.txt || true
    if ! UV_HTTP_RETRIES=1 install_packages --constraints .venv/constraints.txt --torch-backend "$torch" "$@"; then
        [ "$torch" = cpu ] || fail "PyTorch's $torch build could not be installed. See uv's message above,
and check the connection and the value of PEREX_TORCH."
        echo "perex: PyTorch's CPU build is out of reach, so PyPI's is installed instead." >&2
        torch=pypi
    fi
fi
if [ "$torch" = pypi ]; then
    install_packages --constraints requirements.lock "$@" || fail "The install failed, and uv's message above says why.
If it names a missing wheel, this system is unsupported: see docs/install.md.
Otherwise check the connection and the free disk space, and run this again."
fi

# Importing compiles just the code that a start needs. Compiling all of PyTorch would take minutes.
unset PYTHONDONTWRITEBYTECODE
.venv/bin/python -m compileall -q app runner models
.venv/bin/python -c "import app.cli.summarize, app.web.application, app.web.server, app.ingest.files
import models.architectures.coverage.bundle, models.encoder.frozen, models.encoder.onnx_backend"

pwd -P >.venv/folder
echo "$requested_torch" >.venv/torch
echo "$checksum" | tee .venv/installed >"$stamp"
rm .venv/installing

#!/bin/sh
# Installs perex if need be, and serves its page. Arguments go to `perex serve`: ./run.sh --port 5001
set -eu
here=$(dirname "$0")
sh "$here/install.sh"
unset PYTHONDONTWRITEBYTECODE # Each new Runner would compile its libraries again.
exec "$here/.venv/bin/perex" serve "$@"

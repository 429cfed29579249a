#!/bin/sh
# Installs all that the tests need, and runs them. Arguments go to pytest: ./test.sh tests/web -x
set -eu
cd "$(dirname "$0")"
sh ./install.sh --dev

if ! command -v npm >/dev/null; then
    echo "perex: the page's tests need Node.js 26. Install it from https://nodejs.org/ and run this again." >&2
    exit 1
fi
if ! cmp -s package-lock.json node_modules/installed; then
    npm ci --no-audit --no-fund --no-update-notifier
    cp package-lock.json node_modules/installed
fi

if ! { command -v chromium-headless-shell || command -v chromium || command -v chromium-browser ||
    command -v google-chrome; } >/dev/null; then
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium-headless-shell >/dev/null
    elif ! .venv/bin/playwright install --only-shell chromium; then
        echo "perex: the page's tests need Chromium. Install it (sudo apt install chromium) and run this again." >&2
        exit 1
    fi
fi

unset PYTHONDONTWRITEBYTECODE # Each process that a test starts would compile its libraries again.
.venv/bin/perex fetch perex >/dev/null # Otherwise the first test to need the encoder could time out waiting for it.
exec .venv/bin/python -m pytest "$@"

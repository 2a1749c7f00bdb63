#!/bin/sh
# Show that the built wheel, and the last commit as a git URL, each give a command that draws anywhere.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HEXTERRA_CACHE="$scratch/cache" PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

"${PYTHON:-python3}" -m venv venv
venv/bin/pip wheel --no-deps --wheel-dir dist "$checkout"
for source in dist/*.whl "git+file://$checkout"; do
    venv/bin/pip install "$source"
    venv/bin/hexterra render --size 320x180 -o picture.png
    venv/bin/python -c 'from PIL import Image; assert len(Image.open("picture.png").getcolors(1 << 24)) > 1000'
    rm picture.png
    venv/bin/pip uninstall --yes hexterra
done

#!/bin/sh
# Run the picture tests on each software driver, and the pages and the widget in real browsers. Debian only.
#
#   sh scripts/test-drivers.sh [NAME...]
#
# The names are those in `run` below, and the default is all. `new-` is conda-forge's Mesa, and needs micromamba.
# The pictures of any golden that differs are kept in out/drivers/NAME.
set -eu
cd "$(dirname "$0")/.."

python=${PYTHON:-.venv/bin/python}
tools=${TOOLS:-$PWD/.venv/drivers}

use_new_mesa() {
    [ -d "$tools/mesa" ] || micromamba create --yes --quiet --prefix "$tools/mesa" --channel conda-forge mesalib libegl libgl || return
    export LD_LIBRARY_PATH="$tools/mesa/lib" __EGL_VENDOR_LIBRARY_DIRS="$tools/mesa/share/glvnd/egl_vendor.d"
    export MESA_SHADER_CACHE_DIR="$tools/mesa/cache"  # Two versions that use one cache at once can crash.
}

# Zink turns OpenGL into Vulkan. The argument is the prefix that holds lavapipe, Mesa's software Vulkan.
use_zink() {
    export GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1 VK_ICD_FILENAMES="$1/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
}

# A Python package that is kept out of the environment.
use_package() {
    [ -d "$tools/$1" ] || "$python" -m pip install --quiet --disable-pip-version-check --target "$tools/$1" "$1" || return
    export PYTHONPATH="$tools/$1${PYTHONPATH:+:$PYTHONPATH}"
}

pictures() {
    "$python" -m hexterra doctor && "$python" -m pytest -q --tb=line tests/golden "$@"
}

in_browser() {
    sh scripts/apt-install.sh "$1" xvfb xauth && HEXTERRA_TEST_BROWSER=$2 xvfb-run -a "$python" -m pytest -q --tb=short "$3"
}

run() {
    case $1 in
        llvmpipe) pictures ;;
        zink) sh scripts/apt-install.sh mesa-vulkan-drivers && use_zink /usr && pictures ;;
        new-llvmpipe) use_new_mesa && pictures ;;
        # docs/drivers.md says why one picture is left out.
        new-zink) use_new_mesa && use_zink "$tools/mesa" && pictures -k "not gpu-model" ;;
        swiftshader) in_browser chromium swiftshader tests/export/web ;;
        # Playwright 1.66 sends a command that Firefox 153 lacks.
        firefox) use_package playwright==1.60.0 && in_browser firefox-esr firefox tests/export/web ;;
        notebook)
            export JUPYTERLAB_DIR="$tools/jupyterlab/share/jupyter/lab"
            use_package jupyterlab && in_browser chromium llvmpipe tests/viewer/in_jupyterlab.py ;;
        *) echo "There is no driver or browser named $1." >&2 && false ;;
    esac
}

[ $# -gt 0 ] || set -- llvmpipe zink new-llvmpipe new-zink swiftshader firefox notebook
failed=
mkdir -p out/drivers
for name; do
    echo "== $name"
    rm -rf out/golden "out/drivers/$name"
    (run "$name") || failed="$failed $name"
    [ ! -d out/golden ] || mv out/golden "out/drivers/$name"
done
[ -z "$failed" ] || { echo "Failed:$failed" >&2; exit 1; }

#!/bin/sh
# Run the picture tests on each software driver, and the pages' tests in each browser. Debian only.
#
#   sh scripts/test-drivers.sh [NAME...]
#
# The names are those in `run` below, and the default is all. `new-` is conda-forge's Mesa, and needs micromamba.
# The pictures of any test that fails are kept in out/drivers/NAME.
set -eu
cd "$(dirname "$0")/.."

python=${PYTHON:-.venv/bin/python}
new_mesa=${NEW_MESA:-$PWD/.venv/mesa}

use_new_mesa() {
    [ -d "$new_mesa" ] || micromamba create --yes --quiet --prefix "$new_mesa" --channel conda-forge mesalib libegl libgl
    export LD_LIBRARY_PATH="$new_mesa/lib" __EGL_VENDOR_LIBRARY_DIRS="$new_mesa/share/glvnd/egl_vendor.d"
    export MESA_SHADER_CACHE_DIR="$new_mesa/cache"  # Two versions that use one cache at once can crash.
}

# Zink turns OpenGL into Vulkan. The argument is the prefix that holds lavapipe, Mesa's software Vulkan.
use_zink() {
    export GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1 VK_ICD_FILENAMES="$1/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
}

pictures() {
    "$python" -m hexterra doctor && "$python" -m pytest -q --tb=line tests/golden
}

pages() {
    HEXTERRA_TEST_BROWSER=$1 xvfb-run --auto-servernum "$python" -m pytest -q --tb=short tests/export/web
}

run() {
    case $1 in
        llvmpipe) pictures ;;
        zink) sh scripts/apt-install.sh mesa-vulkan-drivers && use_zink /usr && pictures ;;
        new-llvmpipe) use_new_mesa && pictures ;;
        new-zink) use_new_mesa && use_zink "$new_mesa" && pictures ;;
        swiftshader) sh scripts/apt-install.sh chromium xvfb xauth && pages swiftshader ;;
        firefox) sh scripts/apt-install.sh firefox-esr xvfb xauth && pages firefox ;;
        *) echo "There is no driver or browser named $1." >&2 && false ;;
    esac
}

[ $# -gt 0 ] || set -- llvmpipe zink new-llvmpipe new-zink swiftshader firefox
failed=
mkdir -p out/drivers
for name; do
    echo "== $name"
    rm -rf out/golden
    (run "$name") || failed="$failed $name"
    [ ! -d out/golden ] || { rm -rf "out/drivers/$name" && mv out/golden "out/drivers/$name"; }
done
[ -z "$failed" ] || { echo "Failed:$failed" >&2; exit 1; }

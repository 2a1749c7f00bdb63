#!/bin/sh
# Install those of the named Debian packages that are missing, if that needs no password. Otherwise say how.
set -eu

command -v apt-get >/dev/null || { echo "Install your system's packages for: $*" >&2; exit 1; }
missing=
for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root="sudo -n"
$as_root true 2>/dev/null || { echo "Run: sudo apt-get install --no-install-recommends$missing" >&2; exit 1; }
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing

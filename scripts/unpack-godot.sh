#!/bin/sh
# Unpack Godot 4 from Debian unstable into a folder, with the libraries that it needs, and write FOLDER/godot,
# which runs it. Nothing is installed on the system, which must be Debian.
set -eu

mkdir -p "$1/apt/lists/partial" "$1/apt/archives/partial" "$1/root"
folder=$(cd "$1" && pwd)
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' | head -n 1)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" > "$folder/apt/sources.list"

apt_get() {
    apt-get -qq -o Dir::Etc::sourcelist="$folder/apt/sources.list" -o Dir::Etc::sourceparts=- \
        -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt" "$@"
}
apt_get update
apt_get install --download-only --no-install-recommends godot
for package in "$folder"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder/root"
done
rm -r "$folder/apt"

# It needs a newer C library than the system's, so that library's own loader starts it.
cat > "$folder/godot" <<'SCRIPT'
#!/bin/sh
usr=$(dirname "$0")/root/usr
libraries=$(echo "$usr"/lib/*-linux-gnu)
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries:$libraries/pulseaudio" "$usr/bin/godot" "$@"
SCRIPT
chmod +x "$folder/godot"

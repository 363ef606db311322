#!/bin/sh
# Downloads and unpacks what sources.txt lists, and gathers the headers in FOLDER/include.
# apt gets settings and lists of its own, so this needs no root and leaves the system's alone.
#
# Usage: fetch.sh FOLDER
set -eu

here=$(cd "$(dirname "$0")" && pwd)
rm -rf "$1"
mkdir -p "$1/downloads/lists/partial" "$1/include/uuid"
cd "$1/downloads"

# The sums stand in for the archive's signature, whose key Ubuntu does not have.
echo 'deb-src [trusted=yes] https://deb.debian.org/debian bookworm main' >sources.list
apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" \
        "$@" >/dev/null
}
apt_get update

grep -v '^#' "$here/sources.txt" | while read -r folder registry package file sum; do
    case $registry in
    npm) npm pack --loglevel=error "$package" >/dev/null ;;
    debian) apt_get source --download-only --tar-only "$package" ;;
    debian-patches) apt_get source --download-only --diff-only "$package" ;;
    esac
    echo "$sum  $file" | sha256sum --check --quiet
    mkdir "../$folder"
    tar -xf "$file" -C "../$folder" --strip-components=1 --no-same-owner
done
cd ..
rm -r downloads

# Debian's security fixes.
while read -r name; do
    patch --quiet --strip=1 --directory=expat <"expat-debian/patches/$name"
done <expat-debian/patches/series

# The files that each library's `configure` would make.
cp pcre2/src/pcre2.h.generic pcre2/src/pcre2.h
cp pcre2/src/config.h.generic pcre2/src/config.h
cp pcre2/src/pcre2_chartables.c.dist pcre2/src/pcre2_chartables.c
touch expat/expat/lib/expat_config.h libmd/src/config.h
echo '#define PG_INT64_TYPE long' >include/pg_config_ext.h

cp sqlite/deps/sqlite3/*.h pcre2/src/pcre2.h expat/expat/lib/expat.h \
    expat/expat/lib/expat_external.h utf8proc/utf8proc.h libmd/include/sha2.h jsmn/jsmn.h \
    postgresql/src/interfaces/libpq/libpq-fe.h postgresql/src/include/postgres_ext.h include/
cp util-linux/libuuid/src/uuid.h include/uuid/
rm -r postgresql

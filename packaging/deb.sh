#!/bin/sh
# Turns the install staged in FOLDER/debian/reflect into a Debian package.
#
# Usage: deb.sh FOLDER VERSION MAINTAINER OUTPUT_FOLDER
set -eu
umask 022

version=$2
maintainer=$3
output=$(cd "$4" && pwd)
root=debian/reflect
docs=$1/$root/usr/share/doc/reflect

mkdir -p "$docs" "$1/$root/DEBIAN"
install -m 644 LICENSE "$docs/copyright"
cd "$1"

gzip -9n $root/usr/share/man/man1/reflect.1
rm $root/usr/share/man/man1/reflect-mcp.1
ln -s reflect.1.gz $root/usr/share/man/man1/reflect-mcp.1.gz
set -- $root/usr/bin/* $root/usr/lib/*/libreflect.so
strip --strip-unneeded "$@"

# The symbols that we use would let an older SQLite pass; the SQL that we run would not.
cat >debian/control <<CONTROL
Source: reflect
Maintainer: $maintainer
Section: devel
Priority: optional

Package: reflect
Architecture: any
Depends: \${shlibs:Depends}, libsqlite3-0 (>= 3.40)
Recommends: sqlite3
Suggests: curl
Description: memory that stops coding agents from repeating mistakes
 reflect reads the output of failed builds and tests, keeps the lessons that
 an agent draws from them in one SQLite file, and shows the right one when the
 same mistake comes back. It is a SQLite extension, an MCP server and a
 command-line tool.
CONTROL
cat >debian/changelog <<CHANGELOG
reflect ($version) unstable; urgency=medium

  * reflect $version.

 -- $maintainer  $(date -R -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
CHANGELOG
gzip -9n <debian/changelog >$root/usr/share/doc/reflect/changelog.gz

echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers

dpkg-shlibdeps --warnings=0 "$@"
dpkg-gencontrol -P$root
(cd $root && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build $root "$output"

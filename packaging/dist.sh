#!/bin/sh
# Packs the sources into NAME.tar.gz, under the folder NAME. Run from the top of the source tree.
#
# Usage: dist.sh PATH/NAME.tar.gz
set -eu

tarball=$1
name=$(basename "$tarball" .tar.gz)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

set -- Makefile README.md LICENSE pyproject.toml .clang-format .clang-tidy .gitattributes \
    .gitignore .ci cli docs ext fixtures host mcp packaging sql tests
for entry; do
    shift
    if [ -e "$entry" ]; then set -- "$@" "$entry"; fi
done

# In a checkout, git knows which files are only left over from a run.
if [ -e .git ]; then
    git ls-files -z --cached --others --exclude-standard -- "$@"
else
    find "$@" -name __pycache__ -prune -o ! -type d -print0
fi >"$stage/list"

mkdir "$stage/$name"
tar -cf "$stage/files.tar" --null -T "$stage/list"
tar -xf "$stage/files.tar" -C "$stage/$name"
chmod -R u+w,go-w,a+rX "$stage/$name"
tar -czf "$tarball" --owner=0 --group=0 --numeric-owner -C "$stage" "$name"

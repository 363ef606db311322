#!/bin/sh
# Runs a command on a copy-on-write view of this system, so that a test can really install into /usr
# and leave no trace. The changes are kept in FOLDER for the next command. Needs root.
#
# Usage: unshare --mount sh private_system.sh FOLDER COMMAND...
set -eu

folder=$1
shift
if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt")" ]; then
    echo "private_system.sh: run it under unshare --mount" >&2
    exit 1
fi
for top in etc usr var; do
    mkdir -p "$folder/$top" "$folder/$top.work"
    mount -t overlay overlay -o "lowerdir=/$top,upperdir=$folder/$top,workdir=$folder/$top.work" "/$top"
done
exec "$@"

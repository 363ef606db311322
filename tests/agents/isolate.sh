#!/bin/sh
# Runs a command with no network but loopback, and with the machine's agent settings hidden.
set -eu

if [ "$1" != --inside ]; then
    exec unshare --user --map-root-user --net --mount "$0" --inside "$@"
fi
shift
PATH="$PATH:/usr/sbin:/sbin" ip link set lo up
for folder in /etc/claude-code /etc/codex /etc/gemini-cli /etc/github-copilot /etc/opencode; do
    if [ -d "$folder" ]; then
        mount -t tmpfs none "$folder"
    fi
done
exec "$@"

#!/bin/sh
# Installs the system packages that the make goals given as arguments need, as listed in needs.txt.
# Does nothing, and asks for no password, when they are all there.
#
# Usage: setup.sh [--dry-run] [GOAL...]
set -euf

needs=${NEEDS:-$(dirname "$0")/needs.txt}
export SYSTEM_PYTHON="${SYSTEM_PYTHON:-/usr/bin/python3}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

has() {
    command -v "$1"
}

has_library() {
    pkg-config --exists "$1"
}

has_header() {
    echo "#include <$1>" | cc -E ${HOMEBREW_PREFIX:+"-I$HOMEBREW_PREFIX/include"} -
}

# Prints the rows of the goals' sections, and of those that they build on.
rows_for() {
    awk -v goals="$*" '
        function visit(name,    bases, count, i) {
            if (name in seen) return
            seen[name] = 1
            count = split(builds_on[name], bases, " ")
            for (i = 1; i <= count; i++) visit(bases[i])
            printf "%s", rows[name]
        }
        /^#/ || NF == 0 { next }
        /^\[/ { section = substr($1, 2, length($1) - 2); $1 = ""; builds_on[section] = $0; next }
        { rows[section] = rows[section] $0 "\n" }
        END {
            count = split(goals, names, " ")
            for (i = 1; i <= count; i++) {
                name = names[i]
                while (!(name in builds_on) && sub(/-[^-]*$/, "", name)) continue
                visit(name in builds_on ? name : "all")
            }
        }' "$needs"
}

# Passes on the rows whose test fails.
unmet() {
    while read -r debian homebrew check; do
        (eval "$check") </dev/null >/dev/null 2>&1 || printf '%s\n' "$debian $homebrew $check"
    done
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# Passes on the package lists, less those that start with NAME>=VERSION when apt's is older.
new_enough() {
    while read -r packages; do
        first=${packages%%,*}
        case $first in *'>='*)
            offered=$(LC_ALL=C apt-cache policy "${first%>=*}" | awk '/Candidate: [0-9]/ { print $2 }')
            dpkg --compare-versions "${offered#*:}" ge "${first#*>=}" || continue
            ;;
        esac
        echo "$packages"
    done
}

# Prints one column of the missing rows.
column() {
    cut -d ' ' -f "$1" "$scratch/missing" | sed '/^-$/d'
}

names() {
    tr , '\n' | sed 's/>=.*//' | sort -u | paste -s -d ' ' -
}

# shellcheck disable=SC2086 # the list is split into packages on purpose
install_with_apt() {
    [ -n "$(column 1)" ] || return 0
    apt_get update
    packages=$(column 1 | new_enough | names)
    [ -n "$packages" ] || return 0
    echo "Installing $packages"
    apt_get install -y --no-install-recommends $packages
}

# shellcheck disable=SC2086
install_with_brew() {
    packages=$(column 2 | names)
    [ -z "$packages" ] || brew install $packages
}

give_advice() {
    while read -r debian _ check; do
        case $check in
        *' # '*) echo "Still missing: ${check#* # }" ;;
        *) echo "Still missing: what Debian calls $debian" ;;
        esac
    done
}

is_dry_run=false
if [ "${1:-}" = --dry-run ]; then
    is_dry_run=true
    shift
fi
if [ "$(uname -s)" = Darwin ] && has brew >/dev/null; then
    HOMEBREW_PREFIX=$(brew --prefix)
    for keg in sqlite expat libpq; do
        export PKG_CONFIG_PATH="$HOMEBREW_PREFIX/opt/$keg/lib/pkgconfig:${PKG_CONFIG_PATH:-}"
    done
fi

rows_for "${@:-all}" | unmet >"$scratch/missing"
[ -s "$scratch/missing" ] || exit 0

if $is_dry_run; then
    echo "Would install: $(column 1 | names)"
    exit 0
elif has apt-get >/dev/null; then
    install_with_apt
elif has brew >/dev/null; then
    install_with_brew
fi

unmet <"$scratch/missing" >"$scratch/left"
give_advice <"$scratch/left" >&2
[ ! -s "$scratch/left" ]

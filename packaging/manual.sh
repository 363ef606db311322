#!/bin/sh
# Prints the man page: reflect.1.in, with every command as the program's own --help describes it.
#
# Usage: manual.sh PATH/reflect
set -eu

program=$1
template=$(dirname "$0")/reflect.1.in

escape() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
}

# Indented lines before the options are examples, and keep their layout.
help_as_roff() {
    escape | awk '
        NR == 1 { sub(/^Usage: /, ""); print ".SS " $0; next }
        /^Options:$/ { in_options = 1; next }
        in_options {
            if ($1 == "\\-\\-help") next
            sub(/^ +/, "")
            match($0, /  +/)
            usage = substr($0, 1, RSTART + RLENGTH - 1)
            sub(/ +$/, "", usage)
            print ".TP\n.B " usage "\n" substr($0, RSTART + RLENGTH)
            next
        }
        NF == 0 { needs_break = NR > 2; next }
        needs_break { print ".PP"; needs_break = 0 }
        /^ / { print ".nf\n" $0 "\n.fi"; next }
        { print }'
}

version=$("$program" --version)
overview=$("$program" --help)
sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' "$template"
for command in $(echo "$overview" | awk '/^  [a-z]/ { print $1 }'); do
    "$program" "$command" --help | help_as_roff
done
sed '1,/^@COMMANDS@$/d' "$template"

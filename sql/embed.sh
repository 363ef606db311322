#!/bin/sh
# Prints the C source of the table in ext/base/embedded.h, holding the files named as arguments.
set -eu

echo '#include "base/embedded.h"'
number=0
for file in "$@"; do
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    number=$((number + 1))
done

echo 'const struct embedded_file embedded_files[] = {'
number=0
for file in "$@"; do
    echo "{\"$file\", (const char *)file_$number},"
    number=$((number + 1))
done
echo '{0, 0}};'

echo "const char embedded_view_names[] = \" $(sed -n 's/^CREATE VIEW \([a-z_]*\).*/\1/p' sql/schema/*.sql |
    tr '\n' ' ')\";"
checksum=$(cat sql/schema/*.sql | cksum)
echo "const long long embedded_logic_checksum = ${checksum%%[!0-9]*};"

# shellcheck shell=bash
# Completion for reflect. It reads the program's --help, so it knows every command and option.
# An option whose help reads "a, b or c", or whose value reads "a|b", offers those values.
# Where it offers nothing, bash falls back on file names.

_reflect() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} choices word
    COMPREPLY=()
    if [[ $COMP_CWORD -eq 1 || ($COMP_CWORD -eq 2 && $command == help) ]]; then
        choices="$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        return
    else
        choices=$("$program" help "$command" 2>/dev/null | awk -v now="$current" -v last="$previous" '
            /^Options:$/ { in_options = 1 }
            !in_options || $1 !~ /^--/ { next }
            now ~ /^-/ { print $1; next }
            $1 == last && $2 ~ /[|]/ { gsub(/[|]/, " ", $2); print $2; next }
            $1 == last && / [A-Z]+  +[a-z-]+(, [a-z-]+)* or [a-z-]+$/ {
                $1 = $2 = ""; gsub(/,| or /, " "); print
            }')
    fi
    for word in $choices; do
        if [[ $word == "$current"* ]]; then
            COMPREPLY+=("$word")
        fi
    done
}

complete -o default -F _reflect reflect

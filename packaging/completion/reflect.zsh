#compdef reflect
# Completion for reflect. It reads the program's --help, so it knows every command and option.
# An option whose help reads "a, b or c", or whose value reads "a|b", offers those values.

local program=${~words[1]} line name value description
local -a entries match mbegin mend

if (( CURRENT == 2 )) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    for line in ${(f)"$($program --help 2>/dev/null)"}; do
        [[ $line == (#b)'  '([a-z][^ ]#)' '##([^ ]*) ]] && entries+=("$match[1]:$match[2]")
    done
    _describe command entries
    return
fi

for line in ${(f)"$($program help $words[2] 2>/dev/null | sed '1,/^Options:$/d')"}; do
    [[ $line == (#b)'  '(--[^ ]##)' '([^ ]#)' '##([^ ]*) ]] || continue
    name=$match[1] value=$match[2] description=$match[3]
    description=${description//(#b)([][\\:])/\\$match[1]}
    if [[ -z $value ]]; then
        entries+=("${name}[$description]")
    elif [[ $value == *'|'* ]]; then
        entries+=("${name}=[$description]:value:(${value//[|]/ })")
    elif [[ $description == [a-z-]##(, [a-z-]##)#' or '[a-z-]## ]]; then
        entries+=("${name}=[$description]:value:(${description//(,| or )/ })")
    elif [[ $value == (FILE|DIR|FOLDER|PATH) ]]; then
        entries+=("${name}=[$description]:${value}:_files")
    else
        entries+=("${name}=[$description]:${value//:/\\:}: ")
    fi
done

shift words
(( CURRENT-- ))
_arguments -S $entries '*:file:_files'

# shellcheck shell=bash
# Completes evenarm and evenarm-engine from their own --help, so that the two cannot drift.
# Where it offers nothing, bash completes file names.

# _evenarm_shipped PROGRAM FOLDER: the names of the files that ship there.
_evenarm_shipped() {
    local file
    for file in "$(dirname "$(realpath "$(type -P "$1")")")/../share/evenarm/$2"/*.yaml; do
        [[ -e $file ]] && basename "$file" .yaml
    done
}

# _evenarm_values PROGRAM OPTION HELP
_evenarm_values() {
    case $2 in
    --format | --pin | --layout | --routing)
        # Their help ends in a list such as "a (the default), b or c".
        sed -nE "/ $2=/{s/.*$2=[A-Z]+ +//; s/.*(: | as )//; s/\([^)]*\)|, which.*|,|\<or\>//g; p}" \
            <<<"$3"
        ;;
    --site) _evenarm_shipped "$1" campaigns/sites ;;
    esac
}

_evenarm() {
    local program=${1/#\~\//$HOME/} word=$2 before=$3 command=${COMP_WORDS[1]} help words=''
    # Bash splits "--format=csv" into three words.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=''
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  *[A-Z].*/\1/p')
        [[ $word == -* ]] && words='--help --version'
    else
        help=$(ARGP_HELP_FMT=rmargin=2000 "$program" "$command" --help 2>/dev/null)
        if [[ $before == --* && $help == *" $before="* ]]; then
            words=$(_evenarm_values "$program" "$before" "$help")
        elif [[ $word == -* ]]; then
            words=$(sed -nE '/^Examples:/q; s/^ +(-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")
        elif [[ $word && ${help%%$'\n'*} == *CAMPAIGN* && ! $(compgen -f -- "$word") ]]; then
            words=$(_evenarm_shipped "$program" campaigns)
        else
            words=$(sed -nE '1s/.* ([a-z-]+(\|[a-z-]+)+)$/\1/p' <<<"$help" | tr '|' ' ')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _evenarm evenarm evenarm-engine

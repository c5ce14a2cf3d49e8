# Bash completion for fenceline, fenceline-cli and fenceline-demo. Commands and options are read
# from --help, so they are always those of the installed programs.

_fenceline_help() {
  LC_ALL=C.UTF-8 LANGUAGE= "$@" --help 2>/dev/null
}

_fenceline() {
  local program=${1/#\~/$HOME} word=$2 command=() choices

  # What follows "--" belongs to another program.
  [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " != *" -- "* ]] || return 0

  if [[ $program == *fenceline-cli ]] && ((COMP_CWORD > 1)); then
    command=("${COMP_WORDS[1]}")
  fi

  if [[ $word == -* ]]; then
    choices="--help $(_fenceline_help "$program" "${command[@]}" |
      sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')"
  elif [[ $program == *fenceline-cli ]] && ((COMP_CWORD == 1)); then
    choices=$(_fenceline_help "$program" | sed -nE 's/^  ([a-z]+) .*/\1/p')
  else
    return 0
  fi

  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _fenceline fenceline fenceline-cli fenceline-demo

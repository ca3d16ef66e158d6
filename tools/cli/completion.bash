# Completes jaldi's subcommands, flags, formats and settings, all from its own help. Anything else is a path.
_jaldi() {
  local program=$1 word=$2 previous=$3 subcommand=() help choices
  [[ $COMP_CWORD -gt 1 && ${COMP_WORDS[1]} =~ ^(plan|run|dot|serve)$ ]] && subcommand=("${COMP_WORDS[1]}")
  help=$("$program" "${subcommand[@]}" --help 2>/dev/null)
  if [[ $previous == --hiveconf ]]; then
    choices=$("$program" --help-settings | grep -o '^[a-z][^= ]*')
    compopt -o nospace 2>/dev/null
  elif [[ $help =~ " $previous TEXT:{"([a-z0-9,]+) ]]; then
    choices=${BASH_REMATCH[1]//,/ }
  elif [[ $word == -* ]]; then
    choices=$(grep -oE ' --?[a-zA-Z][a-zA-Z-]*' <<<"$help" | sort -u)
  elif [[ $COMP_CWORD -eq 1 ]]; then
    choices="plan run dot serve"
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _jaldi jaldi

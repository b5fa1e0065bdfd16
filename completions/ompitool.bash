# Completion for bash. The candidates come from ompitool's own command tree.
_ompitool() {
  local words=("${COMP_WORDS[@]:1:COMP_CWORD}") candidate
  # bash makes the = of --format=json a word of its own.
  [[ ${words[-1]} == = ]] && words+=('')
  COMPREPLY=()
  while IFS= read -r candidate; do
    if [[ $candidate == :files ]]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("${candidate//;/\\;}")
    fi
  done < <("$1" complete "${words[@]}" 2>/dev/null)
}
complete -F _ompitool ompitool

# Completion for fish. The candidates come from ompitool's own command tree.
function __ompitool_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l candidates (ompitool complete $words[2..] "$current" 2>/dev/null)
    if test "$candidates" = :files
        __fish_complete_path "$current"
    else
        string join \n -- $candidates
    end
end
complete -c ompitool -f -a '(__ompitool_complete)'

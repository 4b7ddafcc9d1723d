# Usage: defaults.sh 'OPTION VALUE'...
# Passes if the command sets each of the options to the value given.
command=" $(printf '%s' "$ORGOS_COMMAND" | tr '=' ' ') "
for wanted in "$@"; do
    case $command in
        *" $wanted "*) ;;
        *) echo "Use the founder's default: $wanted"; failed=1 ;;
    esac
done
exit "${failed:-0}"

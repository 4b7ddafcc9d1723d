# Passes if git could bring back everything that is about to be deleted.
printf '%s\n' "$ORGOS_PATHS" | while IFS= read -r path; do
    case $path in "$ORGOS_ROOT"/*) ;; *) continue ;; esac
    unsaved=$(git --no-optional-locks status --porcelain --ignored --untracked-files=all -- "$path") || exit 1
    if [ -n "$unsaved" ]; then
        printf 'Commit these first:\n%s\n' "$unsaved"
        exit 1
    fi
done

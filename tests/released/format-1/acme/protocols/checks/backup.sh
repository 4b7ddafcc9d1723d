# Usage: backup.sh FOLDER HOURS
# Passes if the newest .tar.gz in FOLDER is younger than HOURS, and unpacks to something.
newest=$(ls -t "$1"/*.tar.gz 2>/dev/null | head -n 1)
if [ -z "$newest" ] || [ -z "$(find "$newest" -mmin "-$(($2 * 60))")" ]; then
    echo "There is no .tar.gz in $1/ from the last $2 hours. Make a backup first."
    exit 1
fi
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
if ! tar -xzf "$newest" -C "$scratch" || [ -z "$(find "$scratch" -type f -size +0)" ]; then
    echo "$newest does not restore. Make a new backup first."
    exit 1
fi

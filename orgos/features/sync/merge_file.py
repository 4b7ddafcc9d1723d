"""Merging the versions of one text file, in the first way that keeps what both sides meant."""

from orgos.features.sync import merge_text, merge_values, merge_yaml, validate_merge
from orgos.features.sync.git import Git
from orgos.features.sync.merge_text import Merged, Rules, Versions

_YAML = (".yaml", ".yml")


def merge(git: Git, path: str, versions: Versions, rules: Rules) -> Merged:
    """Where no way does, the result is their version whole, as a conflict."""
    attempts = [merge_text.merge(git, versions, rules)]
    if path.endswith(_YAML):
        attempts.append(merge_yaml.merge(versions))
    elif not rules.markdown:
        return attempts[0]
    sound = []
    for attempt in attempts:
        finding = merge_values.judge(path, attempt.text, versions)
        if finding != "wrong" and not validate_merge.is_broken(path, attempt.text, versions):
            # Where orgos set one key on both sides, the journal says which stands.
            is_settled = finding == "faithful" or rules.later is not None
            sound.append(attempt._replace(clean=attempt.clean and is_settled))
    return max(sound, key=lambda merged: merged.clean, default=Merged(versions.theirs, clean=False))

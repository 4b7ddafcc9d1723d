"""Opening a company, which joins the core to the features."""

import os
from collections.abc import Sequence

from orgos.core.company import Company
from orgos.core.state import clone
from orgos.core.state.features import BaseFeature


def open_company(root: str | os.PathLike[str] | None = None) -> Company:
    """The company at `root`, else at ORGOS_ROOT, else the nearest one above the current folder."""
    return Company(clone.find_root(root), _load_features)


def _load_features() -> Sequence[BaseFeature]:
    from orgos import app  # here, since a command that only lists or searches asks no feature

    return app.all_features()

"""Asking a company's features, so that one which fails stops none of the others."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class BaseFeature:
    """What every part of `orgos.core.feature.Feature` shares."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def applies(self, root: Path) -> bool:
        """Whether this company uses the feature. If not, it is asked nothing and its modules are never imported."""
        return True


F = TypeVar("F", bound=BaseFeature)
LoadFeatures = Callable[[], Sequence[BaseFeature]]  # it is called only once a feature is asked


class Fault(NamedTuple):
    """A feature raised where it should have answered."""

    feature: str
    error: Exception


class Features:
    """The features of one snapshot, asked in their order.

    `kind` is the base class of `Feature` that declares the method to be called, such as `StateFeature`.
    """

    def __init__(self, root: Path, load: LoadFeatures) -> None:
        self._root = root
        self._load = load
        self.faults: list[Fault] = []

    @cached_property
    def listed(self) -> Sequence[BaseFeature]:
        return self._load()

    def applicable(self, kind: type[F]) -> list[F]:
        """Those that apply. Ask them directly only where a failure must stop the caller."""
        return [
            feature for feature in self.listed if isinstance(feature, kind) and feature.applies(self._root)
        ]

    def each(self, kind: type[F], ask: Callable[[F], T]) -> list[T]:
        """The answer of each feature that does not fail. A failure is added to `faults`."""
        answers = []
        for feature in self.applicable(kind):
            try:
                answers.append(ask(feature))
            except Exception as error:
                self.faults.append(Fault(feature.name, error))
        return answers

    def gather(self, kind: type[F], ask: Callable[[F], Iterable[T]]) -> list[T]:
        """All that the features yield."""
        answers = self.each(kind, lambda feature: list(ask(feature)))
        return [item for answer in answers for item in answer]

    def refine(self, kind: type[F], value: T, change: Callable[[F, T], T]) -> T:
        """`value`, passed through each feature in turn. One that fails leaves it as it was."""

        def apply(feature: F) -> None:
            nonlocal value
            value = change(feature, value)

        self.each(kind, apply)
        return value

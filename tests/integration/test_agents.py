"""The real, pinned Claude Code, Codex and OpenClaw, each against the scripted model."""

import pytest

from tests.agents.contract import Contract

pytestmark = pytest.mark.integration


class TestClaude(Contract):
    kind = "claude"


class TestCodex(Contract):
    kind = "codex"


class TestOpenClaw(Contract):
    kind = "openclaw"

"""Outside programs and services: agent CLIs, chat, GitHub, Temporal, and other tools' formats."""

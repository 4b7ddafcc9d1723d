"""The dashboard. Only this module can be imported without the `web` extra."""

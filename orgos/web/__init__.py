"""The dashboard. Only this module can be imported without the `web` extra.

`server.py` listens, `guard.py` admits a request, and `site.py` routes it. A GET calls a module of `pages/`, whose
values `rendering.py` puts into a template. A POST calls a function of `actions/`, with a form of `forms.py`.
"""

"""Work is handed over as a whole document, and judged by a checklist before anyone has to read it."""

from orgos.core.hooks import Hook

_CHECKLISTS = "protocols/checklists"
HOOKS = [
    Hook("boot", "orgos.features.deliverables.duties:boot"),
    Hook("ended", "orgos.features.deliverables.duties:ended"),
    Hook("problems", "orgos.features.deliverables.duties:problems"),
    Hook("problems", "orgos.features.deliverables.checklist:problems", given=_CHECKLISTS),
    Hook("proposed", "orgos.features.deliverables.checklist:proposed"),
    Hook("settle", "orgos.features.deliverables.filing:finish", given="company/deliverables/.staged"),
    Hook("arrange", "orgos.features.deliverables.results:arrange", given=_CHECKLISTS),
    Hook("clears", "orgos.features.deliverables.results:clears", given=_CHECKLISTS),
]

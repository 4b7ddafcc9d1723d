"""What waiting decisions are owed. Every writing command imports this, so the rare work is imported late."""

from orgos.core.state.snapshot import JOURNAL
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import record
from orgos.files import folders


def keep_house(tx: Transaction) -> None:
    # It takes two clones to disagree, and each has a folder in the journal.
    if len(folders.journal_machines(tx.root, JOURNAL)) > 1:
        from orgos.features.decisions import disputes

        disputes.resolve(tx)
    for decision in record.waiting(tx):
        if decision.queries:
            from orgos.features.decisions import exchange

            exchange.take_in_answers(tx, decision)
        if decision.needed_by and decision.needed_by <= tx.now and not decision.told_overdue:
            from orgos.features.decisions import stale

            stale.tell_overdue(tx, decision, decision.needed_by)

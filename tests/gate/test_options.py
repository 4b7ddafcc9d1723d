"""An option is found by its number or its text, whatever that text looks like."""

APPROVE = ("decision", "approve", "which", "--as", "founder")


def ask(office, *options, recommend):
    flags = [word for option in options for word in ("--option", option)]
    question = ("Which one?", "--door", "one-way", "--why", "It is due")
    office.act("cpo", "decision", "ask", *question, *flags, "--recommend", recommend)


def test_a_recommended_option_whose_text_is_a_number_is_not_taken_for_another(office):
    ask(office, "2", "5", recommend="1")
    assert office.json(*APPROVE)["option"] == 1


def test_an_option_whose_text_starts_with_option_is_found_by_that_text(office):
    ask(office, "Option A", "Option B", recommend="option b")
    assert office.json(*APPROVE)["option"] == 2

"""What chat pushes while the founder is away, and on their return."""


def test_only_the_critical_is_pushed_and_one_page_replaces_the_briefs(chat, office):
    service = chat.add("slack")
    office.write("protocols/schedules.yaml", 'jobs:\n  brief: {cron: "0 8 * * *", do: brief}\n')
    office.act("founder", "away", "3d")
    chat.decision("Raise prices")
    chat.critical("The site is down")
    for _ in range(3):
        chat.tick()
        office.later(days=1)
    assert ["The site is down" in text for text in service.texts()] == [True]
    office.write("protocols/schedules.yaml", "jobs: {}\n")
    chat.tick()
    _, decision, page = service.texts()
    assert "Raise prices" in decision
    assert "from Mon 06 Apr 09:00 to Thu 09 Apr 09:00" in page

def hire(chat):
    chat.office.write("speak.sh", 'cat > "../$ORGOS_RUN.boot"; echo "Words of $ORGOS_ROLE."\n')
    chat.office.append(
        "company/company.yaml", "runners: {default: {kind: command, command: [sh, speak.sh]}}\n"
    )


def test_the_meetings_channel_shows_each_turn_once_and_takes_the_founders_words(chat):
    hire(chat)
    founder = chat.add("slack")
    room = chat.add("discord", name="boardroom", meetings=True)
    chat.office.run("check")
    key = chat.office.act("cmo", "meeting", "start", "Pricing", "--with", "cpo,cto", "--rounds", 1)["id"]
    room.say("@cto 12 a month?\n@cpo you too")
    room.say("status")
    chat.tick()
    chat.tick()
    turns = chat.office.json("meeting", "show", key)["turns"]
    assert [turn["role"] for turn in turns] == ["founder", "cto", "cpo"]
    shown = "\n".join(room.texts())
    assert [shown.count(words) for words in ("Write here", "Words of cto.", "Words of cpo.")] == [1, 1, 2]
    assert "12 a month" not in shown
    assert not founder.texts()


def test_a_meeting_is_called_and_ended_from_any_channel(chat):
    hire(chat)
    bot = chat.add("telegram")
    for words in (
        "meeting @cpo and @cto: the price",
        "meeting say keep it short",
        "meeting end",
        "meeting end now",
    ):
        bot.say(words)
    chat.tick()
    (meeting,) = chat.office.json("meeting", "list")
    assert (meeting["topic"], meeting["conclusion"]) == ("the price", "Words of cpo.")
    assert [turn["text"] for turn in meeting["turns"]] == ["keep it short"]
    assert sum("Words of cpo." in text for text in bot.texts()) == 1
    assert any("unclear" in text for text in bot.texts())

    bot.say("meeting with the bank is off")
    chat.tick()
    assert any(text.startswith("Sent to cpo") for text in bot.texts())

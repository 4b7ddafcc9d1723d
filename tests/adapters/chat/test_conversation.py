"""A conversation with a role, from a phone."""

import pytest


def quoting(service, opening):
    """What each service adds to a reply to the post that has these words."""
    post = next(post for post in reversed(service.posts) if opening in (post.get("text") or post["content"]))
    if service.kind == "telegram":
        return {"reply_to_message": {"from": {"id": 1, "is_bot": True}, "text": post["text"]}}
    return {
        "type": 19,
        "referenced_message": {"author": {"id": "1", "bot": True}, "content": post["content"]},
    }


@pytest.mark.parametrize("kind", ["telegram", pytest.param("discord", marks=pytest.mark.slow)])
def test_mentions_replies_and_talk_go_on_in_one_thread(chat, office, kind):
    service = chat.add(kind)
    office.agent("print('Draft', boot.partition('## Step 5')[2].count('> Draft') + 1)")

    def say(words, **more):
        service.say(words, **more)
        chat.tick()
        chat.tick()

    say("@cto write a post")
    say("3 bullets, please", **quoting(service, "Draft 1"))
    say("@cto shorter")
    assert [item["title"] for item in office.json("review")] == ["Re: shorter"]
    say("the first was best", **quoting(service, "Draft 1"))  # which has left the queue
    assert sum("> Draft" in post for post in service.texts()) == 4
    last = office.act("founder", "talk", "cto", "thanks")
    assert last["reply"] == "Draft 5"
    assert len(office.json("signal", "show", last["thread"])["thread"]) == 10


def test_a_reply_to_a_pushed_decision_answers_that_decision(chat, office):
    service = chat.add("telegram")
    chat.decision("Raise prices")
    chat.decision("Drop the feed")
    chat.tick()
    for _ in range(2):
        service.say("yes", **quoting(service, "Raise prices (one-way"))
        chat.tick()
    assert [item["title"] for item in office.json("review")] == ["Drop the feed"]
    assert "settled already" in service.texts()[-1]

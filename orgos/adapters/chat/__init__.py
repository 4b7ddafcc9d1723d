"""Chat: pushes through one durable outbox, and the founder's messages by polling. See docs/chat.md."""

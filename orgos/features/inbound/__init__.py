"""Inbound hooks: what a form, a payment service or a monitor posts becomes a signal."""

"""Memory Garden: reviewer roles hold the founder's week against the values that the founder wrote down."""

"""How each role is doing, and changing the team: renaming a role, and retiring one."""

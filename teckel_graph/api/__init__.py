"""One function for each command. Modules here import lazily, as every command pays for what they load."""

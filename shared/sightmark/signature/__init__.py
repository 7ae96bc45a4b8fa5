"""The bytes that a phone sends, and the word list that chooses them. docs/signature.md specifies both."""

"""The SQL catalogue: its tables and migrations, its transactions, and the locks that go with it."""

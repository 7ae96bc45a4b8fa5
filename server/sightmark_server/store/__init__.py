"""What is stored: the catalogue, the files and snapshots of them, and the transactions and locks that change them."""

"""Where photos are decoded and described: in threads, in processes or on a Ray cluster."""

"""What phone and server both run: photos, features, vocabularies, word lists and signatures."""

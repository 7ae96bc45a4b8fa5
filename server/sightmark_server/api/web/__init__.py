"""What browsers are given: the files of web/, and what is drawn for them."""

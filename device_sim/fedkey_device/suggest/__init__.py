"""The suggestion strip: the words and emoji to offer at the cursor."""

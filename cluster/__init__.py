"""Where tasks run: connecting, shipping data, submitting, retrying and timing out."""

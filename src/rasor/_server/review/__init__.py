"""What only the page asks of the server: its files stay open here, so that a correction teaches in seconds."""

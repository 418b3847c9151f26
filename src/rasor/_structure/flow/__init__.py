"""Text that flows, as in Word, HTML and slides: its forms, tables and headings."""

"""What Word, HTML, OpenDocument and RTF have in common: paragraphs of styled text, tables, lists and forms."""

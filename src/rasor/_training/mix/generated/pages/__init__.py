"""Business papers in seven languages, laid out on a page and read back as a PDF of them would be."""

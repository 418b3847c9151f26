"""The tables, forms and titles that a sheet of cells holds."""

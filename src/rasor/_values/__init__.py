"""Where a text states a date, an amount or another typed value, and which value it states."""

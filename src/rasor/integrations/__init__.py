"""One module for each framework. Each needs the extra of its own name, and is imported only when you ask for it."""

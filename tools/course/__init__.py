"""The book's exercises as an nbgrader course. book/homework.md shows how to use it."""

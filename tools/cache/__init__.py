"""Reuse a page's results for as long as nothing that they were made from has changed."""

"""Browsing: totals, facets, sorting, boosts, paging and similar documents."""

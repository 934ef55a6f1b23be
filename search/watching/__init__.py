"""Watched pages and sitemaps, whose pictures are checked at intervals."""

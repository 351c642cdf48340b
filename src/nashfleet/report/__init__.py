"""Results as things to look at: pages, figures, films and data frames.

result ─▶ story (plain arrays; a recording keeps it) ─▶ `Report` ─▶ page, figure, film, table
"""

"""Cell roles and text-to-table links: the two kinds of task whose answer marks many cells."""

# Moved to ../stores.

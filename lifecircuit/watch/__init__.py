"""`view --watch`: a page that follows a design as it is edited."""

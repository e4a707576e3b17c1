"""Names in queries and filters: matching them with the values of fields, in any spelling."""

"""An index on OpenSearch. Only the first stage runs on the cluster."""

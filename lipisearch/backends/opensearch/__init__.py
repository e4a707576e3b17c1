"""An index on OpenSearch. The cluster runs the first stage of a search, and counts its matches.

| modules | job |
|---|---|
| `url`, `transport`, `cluster` | sending requests, despite faulty nodes and the cluster's limits |
| `layout`, `sources`, `keywords`, `numeric_terms`, `packing` | turning a document into `_source`s |
| `mapping`, `counts`, `remote_index` | what the index says about itself, and what it holds |
| `value_lists`, `stored_choices` | the fields' distinct values, and their chosen types |
| `backend`, `scope`, `clauses`, `phrase_checks` | the documents that pass a query's conditions |
| `ranking`, `estimating`, `scored_queries`, `passage_search` | the first stage |
| `fetched`, `fetched_segments` | its candidates, in segments for the later stages |
| `rehearsal` | compiling their kernels before a server answers |
| `matches`, `aggregations`, `ordering` | totals, facets and sorting |
| `writer`, `bulk_loading`, `merging`, `stored_documents` | changing the index |
| `migration`, `mending`, `erasure` | removing what earlier versions and documents have left |
"""

"""The limits on input. Each is far above real use, and is checked before memory is spent."""

MAX_DOCUMENT = 5_000_000
"""Characters in a document, its metadata included. A long novel has half as many."""
MAX_RECORD = 6 * MAX_DOCUMENT
"""Characters that a document may take in its file, where JSON can spend six on each."""
MAX_ID = 512
MAX_NESTING = 64
"""Lists and objects inside each other in a record."""
MAX_WORKBOOK = 256 << 20
"""Bytes in an xlsx file once it is unpacked. Its strings are all held in memory."""
MAX_LINE = 2_000_000
"""Characters in a line of any other file, which is worked on in one piece."""
MAX_QUERY = 10_000
"""Characters in a query."""
MAX_CONDITIONS = 32
"""Phrases, exclusions and filters in a query. A phrase may need a pass over all text."""
MAX_ALTERNATIVES = 256
"""Values in all the filters of a query."""
MAX_PHRASE = 100
"""Words in a phrase. An emoji, or a character of a script without spaces, counts as a tenth."""
MAX_CONVERTED = 200_000
"""Characters in a document that is shown in another script."""
MAX_K = 1_000_000
MAX_GROUPS, MAX_GROUPED = 1000, 16_000
"""With `collapse`: the largest k, and the most hits to group. The work grows as their product."""
MAX_FIELDS = 100_000
"""Metadata fields in an index. So many mean that the records have values for their keys."""
MAX_DISTINCT = 1_000_000
"""Distinct values of a field that are held in memory, for facets, sorting and matching names."""
MAX_SEARCHED_FIELDS, MAX_SEARCHED_VALUES = 32, 400_000
"""The fields that plain queries search unless others are chosen, and their distinct values."""
MAX_DESCRIBED = 200
"""The fields, commonest first, whose types and examples are listed."""
MAX_WEIGHT = 10
"""The weight of a field in plain queries."""

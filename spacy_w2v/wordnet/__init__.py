"""Where a thesaurus built by people and vectors learned from text agree."""

"""The numbers behind an analyst's answers: the average, groups, comparisons and replies."""

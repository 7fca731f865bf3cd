"""Plotly figures, for the pages and the report alike. They read well on light and dark."""

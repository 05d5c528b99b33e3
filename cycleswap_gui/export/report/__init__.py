"""The report: its sections, and its charts as SVG."""

"""What leaves starlint: charts, spreadsheets and the report."""

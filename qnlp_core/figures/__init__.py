"""Pure functions from results to Plotly figures, shared by the dashboard, reports and notebooks."""

"""The Streamlit dashboard: widgets and layout. All computing is in `qnlp_core`."""

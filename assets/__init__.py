"""The data that ships with QNLP Lens. It installs as `qnlp_assets`."""

"""The templates, style and scripts of the HTML reports."""

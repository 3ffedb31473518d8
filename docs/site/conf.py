"""Sphinx's settings. build.py gathers the pages."""

project = "cubex"
extensions = ["myst_parser"]
myst_enable_extensions = ["attrs_block"]
myst_heading_anchors = 4
highlight_language = "none"
smartquotes = False
suppress_warnings = ["misc.highlighting_failure"]  # Pygments does not know all of Meson

html_theme = "furo"
html_title = "cubex"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False

script_tests += {'name': 'pages', 'program': python, 'args': [files('pages.py'), meson.project_source_root()]}
if with_examples
  script_tests += {'name': 'examples', 'program': python,
                   'args': [files('examples.py'), meson.project_source_root() / 'examples', example_programs]}
endif

script_tests += {'name': 'pages', 'program': python, 'args': [files('pages.py'), meson.project_source_root()]}
if with_examples
  script_tests += {'name': 'examples', 'program': python,
                   'args': [files('examples.py'), meson.project_source_root() / 'examples', example_programs]}
  foreach plane : sim_found ? ['32', '5'] : []
    script_tests += {'name': 'examples-sim-plane' + plane, 'program': find_program('env'),
                     'args': ['CUBEX_DEVICE=sim', 'CUBEX_SIM_PLANE=' + plane, 'CUBEX_SIM_SEED=' + plane, python.full_path(),
                              files('examples.py'), meson.project_source_root() / 'examples', example_programs]}
  endforeach
endif

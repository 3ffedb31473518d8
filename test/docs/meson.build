script_tests += {'name': 'pages', 'program': python, 'args': [files('pages.py'), meson.project_source_root()]}
script_tests += {'name': 'house', 'program': python, 'args': [files('house.py'), meson.project_source_root(), backend_names]}

doxygen = find_program('doxygen', version: '>=1.10', native: true, required: false)
if doxygen.found()
  script_tests += {'name': 'reference', 'program': python, 'args': [files('reference.py'), meson.project_source_root(), doxygen.full_path()]}
else
  skipped_tests += {'reference': 'there is no Doxygen 1.10 or later'}
endif

example_settings = {'examples': []}
if vulkan_found
  example_settings += {'examples-vulkan': ['CUBEX_DEVICE=vulkan']}
endif
foreach plane : sim_found ? ['32', '5'] : []
  example_settings += {'examples-sim-plane' + plane: ['CUBEX_DEVICE=sim', 'CUBEX_SIM_PLANE=' + plane, 'CUBEX_SIM_SEED=' + plane]}
endforeach
foreach name, settings : with_examples ? example_settings : {}
  script_tests += {'name': name, 'program': find_program('env'), 'repeats': name == 'examples-sim-plane5',
                   'args': [settings, python.full_path(), files('examples.py'), meson.project_source_root() / 'examples', example_programs]}
endforeach

host_suites += executable('passes', 'passes_test.cpp', include_directories: gen_include, dependencies: [test_dep, tested_gen_dep],
                          override_options: quick_build)
script_tests += {
  'name': 'command-line',
  'program': python,
  'args': [files('command_line.py'), executable('chosen-gen', 'kernels.cpp', dependencies: cubex_gen_dep,
                                                kwargs: generator_options),
           meson.project_source_root() / 'include', cpp.cmd_array()],
}

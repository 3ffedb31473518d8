if not with_examples or not nanobind_dep.found() or not has_numpy or not cpu_found
  skipped_tests += {'python': 'it needs the examples, the CPU back end, nanobind and NumPy'}
  subdir_done()
endif

generate = executable('every-kind-gen', 'every_kind_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
every_kind = custom_target(output: ['every_kind.cubex.hpp', 'every_kind.cubex.cpp', 'every_kind.cubex.o',
                                    'every_kind.cubex.python.cpp', 'every_kind.pyi'], command: [generate, '@OUTPUT@'])
every_kind_module = example_python.extension_module('every_kind', every_kind, dependencies: [cubex_dep, boost_dep, nanobind_dep])
script_tests += {'name': 'python-module', 'program': python, 'args': [files('module_test.py'), every_kind_module]}
script_tests += {'name': 'python-operator', 'program': python, 'args': [files('operator_test.py'), applications['python'], every_kind_module]}
script_tests += {'name': 'python-wheel', 'program': python, 'args': [files('wheel_test.py'), meson.global_build_root()],
                 'depends': [cubex_lib, cubex_core_lib, cubex_info, cubex_gen_lib, get_option('install_ops') ? cubex_ops_lib : []]}

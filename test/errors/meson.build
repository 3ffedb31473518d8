foreach name, command : user_compilers
  script_tests += {'name': 'compile-errors-' + name, 'program': python, 'args': [files('compile_errors.py'), command],
                   'repeats': name != cpp.get_id()}
endforeach

host_suites += executable('generator-errors', 'generator/exports_test.cpp', 'generator/first_tries_test.cpp',
                          'generator/gradients_test.cpp', 'generator/kernels_test.cpp',
                          'generator/matrices_test.cpp', 'generator/names_test.cpp', 'generator/outcome.cpp',
                          'generator/sized_test.cpp', 'generator/steps_test.cpp', 'generator/tiles_test.cpp',
                          'generator/waits_test.cpp',
                          cpp_args: '-DWITH_GPU=@0@'.format((cuda_found or vulkan_found) and not is_cross),
                          dependencies: [test_dep, tested_gen_dep], override_options: quick_build)

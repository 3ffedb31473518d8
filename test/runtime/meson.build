host_suites += executable('runtime', 'choice_test.cpp', 'dispatch_test.cpp', 'fake.cpp', 'log_test.cpp',
                          'overlap_test.cpp', 'selection_test.cpp',
                          include_directories: backends_include, dependencies: test_dep)
host_suites += executable('no_driver', 'no_driver_test.cpp', dependencies: test_dep)
device_suites += executable('buffers', 'buffers_test.cpp', dependencies: test_dep)
device_suites += executable('exit', 'exit_test.cpp', dependencies: test_dep)

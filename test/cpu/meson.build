host_suites += executable('cpu', 'cpu_test.cpp', include_directories: backends_include, dependencies: test_dep,
                          override_options: quick_build)

host_suites += executable('small_float', 'small_float_test.cpp', dependencies: test_dep, override_options: fair_build)

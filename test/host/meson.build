host_suites += executable('small_float', 'small_float_test.cpp', dependencies: test_dep, override_options: fair_build)
host_suites += executable('wide', 'wide_test.cpp', dependencies: test_dep, override_options: quick_build)
host_suites += executable('evaluate', 'evaluate_test.cpp', dependencies: [test_dep, cubex_evaluate_dep], override_options: quick_build)

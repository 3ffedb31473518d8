if sim_found
  generate = executable('tuned-gen', 'kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  tuned = custom_target(output: ['tuned.cubex.hpp', 'tuned.cubex.cpp', 'tuned.cubex.o'],
                        command: [generate, '--targets=sim', '--tuning', files('tuning.txt'), '@OUTPUT@'])
  host_suites += executable('released_tuning', 'tuning_test.cpp', tuned, dependencies: test_dep,
                            override_options: quick_build)
  script_tests += {'name': 'released-messages', 'program': python, 'args': [files('messages.py'), generate, files('tuning.txt')]}
else
  skipped_tests += {'released_tuning': 'its results are for the simulator'}
endif

accuracy_generator = executable('accuracy-gen', 'kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
accuracy_kernels = custom_target(
  output: ['accuracy_kernels.cubex.hpp', 'accuracy_kernels.cubex.cpp', 'accuracy_kernels.cubex.o'],
  command: [accuracy_generator, '@OUTPUT@'])
device_suites += executable('accuracy', 'accuracy_test.cpp', 'bounds.cpp', 'measure.cpp', 'samples.cpp',
                            'special_cases_test.cpp', accuracy_kernels, rounds_floats, dependencies: test_dep,
                            override_options: fair_build)

if has_numpy
  script_tests += {'name': 'fft-accuracy', 'program': python,
                   'args': [files('fft.py'), executable('fft_pipe', 'fft_pipe.cpp', dependencies: ops_family_deps['fft']), real_backends]}
else
  skipped_tests += {'fft-accuracy': 'NumPy is missing'}
endif

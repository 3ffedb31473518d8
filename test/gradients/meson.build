sources = []
foreach topic : ['programs', 'forms']
  generate = executable('gradient-' + topic + '-gen', topic + '_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  stem = 'gradient_' + topic + '.cubex'
  sources += custom_target(output: [stem + '.hpp', stem + '.cpp', stem + '.o'], command: [generate, '@OUTPUT@'])
  sources += topic + '_test.cpp'
endforeach
device_suites += executable('gradients', sources, dependencies: test_dep, override_options: quick_build)

host_suites += executable('gradient_rules', 'rules_test.cpp', dependencies: [test_dep, cubex_evaluate_dep],
                          override_options: quick_build)

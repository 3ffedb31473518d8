sim_kernels = []
foreach name : ['races', 'faults', 'cluster_bugs', 'pipeline_bugs']
  generate = executable(name + '-gen', name + '_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  sim_kernels += custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'],
                               command: [generate, '--targets=sim', '@OUTPUT@'])
endforeach
host_suites += executable('simulator', 'bugs_test.cpp', 'device_test.cpp', sim_kernels,
                          include_directories: [backends_include, gen_include], dependencies: test_dep,
                          override_options: quick_build)

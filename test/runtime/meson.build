host_suites += executable('runtime', 'choice_test.cpp', 'dispatch_test.cpp', 'fake.cpp', 'faults_test.cpp', 'log_test.cpp',
                          'overlap_test.cpp', 'selection_test.cpp', 'tuning_test.cpp',
                          include_directories: backends_include, dependencies: test_dep)
host_suites += executable('no_driver', 'no_driver_test.cpp', dependencies: test_dep)
device_suites += executable('buffers', 'buffers_test.cpp', dependencies: test_dep)
device_suites += executable('exit', 'exit_test.cpp', dependencies: test_dep)

generate = executable('work-gen', 'work_kernels.cpp', dependencies: cubex_gen_dep, override_options: ['optimization=0'])
work = custom_target(output: ['work.cubex.hpp', 'work.cubex.cpp', 'work.cubex.o'], command: [generate, '@OUTPUT@'])
work_dep = declare_dependency(sources: work[0], include_directories: '.',
                              link_with: static_library('work', work, dependencies: cubex_dep))
device_suites += executable('streams', 'graphs_test.cpp', 'pool_test.cpp', 'soak_test.cpp', 'streams_test.cpp',
                            'tuned_test.cpp', dependencies: [test_dep, work_dep], override_options: ['optimization=0'])

traced = executable('traced', 'traced.cpp', dependencies: [cubex_dep, work_dep])
traced_devices = (cpu_found ? ['cpu'] : []) + (vulkan_found ? ['vulkan'] : []) + (sim_found ? ['sim'] : [])
script_tests += {'name': 'trace', 'program': python, 'args': [files('trace.py'), traced, traced_devices]}

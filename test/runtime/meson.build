host_suites += executable('runtime', 'mocked/choice_test.cpp', 'mocked/dispatch_test.cpp', 'mocked/fake.cpp', 'mocked/faults_test.cpp', 'mocked/hazards_test.cpp',
                          'mocked/log_test.cpp', 'mocked/overlap_test.cpp', 'mocked/selection_test.cpp', 'mocked/tuning_test.cpp',
                          include_directories: backends_include, dependencies: test_dep, override_options: quick_build)
host_suites += executable('no_driver', 'no_driver_test.cpp', cpp_args: cpu_found ? ['-DWITH_CPU'] : [], dependencies: test_dep,
                          override_options: quick_build)
# Under Wine, Vulkan's loader does not see what a program sets for itself.
host_settings += {'no_driver': {'VK_DRIVER_FILES': '/nonexistent.json'}}
device_suites += executable('buffers', 'any_tensor_test.cpp', 'buffers_test.cpp', dependencies: test_dep, override_options: quick_build)

generate = executable('work-gen', 'work_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
work = custom_target(output: ['work.cubex.hpp', 'work.cubex.cpp', 'work.cubex.o'], command: [generate, '@OUTPUT@'])
work_dep = declare_dependency(sources: work[0], include_directories: '.',
                              link_with: static_library('work', work, dependencies: cubex_dep,
                                                        override_options: quick_build))
module = shared_module('module', 'module.cpp', dependencies: [cubex_dep, work_dep], override_options: quick_build)
device_suites += executable('exit', 'exit_test.cpp', cpp_args: '-DMODULE="@0@"'.format(fs.as_posix(module.full_path())),
                            link_depends: module,
                            dependencies: [test_dep, work_dep], override_options: quick_build)
device_suites += executable('streams', 'borrowing_test.cpp', 'graphs_test.cpp', 'pool_test.cpp', 'refusals_test.cpp', 'soak_test.cpp', 'streams_test.cpp',
                            'tuned_test.cpp', dependencies: [test_dep, work_dep], override_options: quick_build)

traced = executable('traced', 'traced.cpp', dependencies: [cubex_dep, work_dep], override_options: quick_build)
traced_devices = (cpu_found ? ['cpu'] : []) + (vulkan_found ? ['vulkan'] : []) + (sim_found ? ['sim'] : [])
script_tests += {'name': 'trace', 'program': python, 'args': [files('trace.py'), traced, traced_devices]}

subdir('released')
subdir('mocked')

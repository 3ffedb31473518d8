host_suites += executable('runtime', 'mocked/choice_test.cpp', 'mocked/dispatch_test.cpp', 'mocked/fake.cpp', 'mocked/faults_test.cpp', 'mocked/hazards_test.cpp',
                          'mocked/log_test.cpp', 'mocked/overlap_test.cpp', 'mocked/selection_test.cpp', 'mocked/tuning_test.cpp',
                          include_directories: backends_include, dependencies: test_dep, override_options: quick_build)
host_suites += executable('no_driver', 'no_driver_test.cpp', cpp_args: cpu_found ? ['-DWITH_CPU'] : [], dependencies: test_dep,
                          override_options: quick_build)
device_suites += executable('buffers', 'any_tensor_test.cpp', 'buffers_test.cpp', dependencies: test_dep, override_options: quick_build)

generate = executable('work-gen', 'work_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
work = custom_target(output: ['work.cubex.hpp', 'work.cubex.cpp', 'work.cubex.o'], command: [generate, '@OUTPUT@'])
work_dep = declare_dependency(sources: work[0], include_directories: '.',
                              link_with: static_library('work', work, dependencies: cubex_dep,
                                                        override_options: quick_build))
device_suites += executable('exit', 'exit_test.cpp', dependencies: [test_dep, work_dep], override_options: quick_build)
device_suites += executable('streams', 'borrowing_test.cpp', 'graphs_test.cpp', 'pool_test.cpp', 'refusals_test.cpp', 'soak_test.cpp', 'streams_test.cpp',
                            'tuned_test.cpp', dependencies: [test_dep, work_dep], override_options: quick_build)

traced = executable('traced', 'traced.cpp', dependencies: [cubex_dep, work_dep], override_options: quick_build)
traced_devices = (cpu_found ? ['cpu'] : []) + (vulkan_found ? ['vulkan'] : []) + (sim_found ? ['sim'] : [])
script_tests += {'name': 'trace', 'program': python, 'args': [files('trace.py'), traced, traced_devices]}

subdir('released')

# A mock of NVIDIA's driver stands for each GPU that a default build must run on.
default_gpus = []
foreach name : cuda_found ? usual_architectures : []
  default_gpus += name.strip('a') in known ? [name] : []
endforeach
if cpu_found and default_gpus.length() == usual_architectures.length() - 1
  mock_driver = shared_library(is_windows ? 'nvcuda' : 'cuda', 'mocked/mock_driver.cpp', dependencies: cuda_headers_dep,
                               kwargs: is_windows ? {'name_prefix': ''} : {'soversion': '1'})
  generate = executable('gpus-gen', 'mocked/gpus_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  gpus = custom_target(output: ['gpus.cubex.hpp', 'gpus.cubex.cpp', 'gpus.cubex.o'],
                       command: [generate, '--targets', ','.join(default_gpus + ['cpu']), '@OUTPUT@'])
  host_suites += executable('gpus', 'mocked/gpus_test.cpp', gpus, link_with: mock_driver, include_directories: backends_include,
                            dependencies: [test_dep, cuda_headers_dep], override_options: quick_build)
else
  skipped_tests += {'gpus': 'it takes the CPU back end, and a CUDA toolkit that knows every default architecture'}
endif

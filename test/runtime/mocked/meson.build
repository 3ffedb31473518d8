# A mock of NVIDIA's driver stands for each GPU that a default build must run on. Windows would load it into any
# program of the same folder.
default_gpus = []
foreach name : cuda_found ? usual_architectures : []
  default_gpus += name.strip('a') in known ? [name] : []
endforeach
if cpu_found and default_gpus.length() == usual_architectures.length() - 1
  mock_driver = shared_library(is_windows ? 'nvcuda' : 'cuda', 'mock_driver.cpp', dependencies: cuda_headers_dep,
                               kwargs: is_windows ? {'name_prefix': ''} : {'soversion': '1'})
  generate = executable('gpus-gen', 'gpus_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  gpus = custom_target(output: ['gpus.cubex.hpp', 'gpus.cubex.cpp', 'gpus.cubex.o'],
                       command: [generate, '--targets', ','.join(default_gpus + ['cpu']), '@OUTPUT@'])
  host_suites += executable('gpus', 'gpus_test.cpp', gpus, link_with: mock_driver, include_directories: backends_include,
                            dependencies: [test_dep, cuda_headers_dep], override_options: quick_build)
else
  skipped_tests += {'gpus': 'it takes the CPU back end, and a CUDA toolkit that knows every default architecture'}
endif

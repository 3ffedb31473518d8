sources = files('host_test.cpp')
needs = [test_dep, work_dep]
if cpp.has_header('dlpack/dlpack.h')
  sources += files('dlpack_test.cpp')
endif
if cuda_found
  sources += files('cuda_test.cpp')
  needs += cuda_headers_dep
endif
if vulkan_found
  sources += files('barriers_test.cpp', 'copier_test.cpp', 'pipeline_cache_test.cpp', 'submissions_test.cpp', 'vulkan_test.cpp')
  needs += vulkan_headers_dep
endif
device_suites += executable('interop', sources, dependencies: needs, override_options: quick_build)
device_suites += executable('trap', 'trap_test.cpp', dependencies: needs, override_options: quick_build)

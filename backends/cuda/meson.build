runtime_sources += files('about.cpp', 'architecture.cpp')

if cuda_found
  runtime_sources += files('adapter.cpp', 'api.cpp', 'context.cpp', 'interop.cpp', 'queue.cpp', 'tensor_map.cpp')
  runtime_args += '-DCUBEX_WITH_CUDA'
  driver_headers += cuda_headers_dep
else
  runtime_sources += files('absent.cpp')
endif

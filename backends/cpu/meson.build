runtime_sources += files('about.cpp')

if cpu_found
  runtime_sources += files('adapter.cpp', 'context.cpp', 'level.cpp', 'pool.cpp')
  runtime_args += '-DCUBEX_WITH_CPU'
endif

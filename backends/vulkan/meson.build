runtime_sources += files('about.cpp')

if vulkan_found
  runtime_sources += files(
    'adapter.cpp',
    'api.cpp',
    'commands/batcher.cpp',
    'commands/durations.cpp',
    'commands/recording.cpp',
    'commands/tape.cpp',
    'commands/timeline.cpp',
    'context.cpp',
    'device.cpp',
    'features.cpp',
    'heap.cpp',
    'interop.cpp',
    'pipeline_files.cpp',
    'pipelines.cpp',
  )
  runtime_args += ['-DCUBEX_WITH_VULKAN', '-DVK_NO_PROTOTYPES', '-DCUBEX_VMA_HEADER=<@0@>'.format(vma_header)]
  driver_headers += vulkan_headers_dep
endif

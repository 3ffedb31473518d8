runtime_sources += files('about.cpp')

if vulkan_found
  runtime_sources += files(
    'adapter.cpp',
    'api.cpp',
    'built_in/copier.cpp',
    'built_in/rounding.cpp',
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
    'modules.cpp',
    'pipeline_files.cpp',
    'pipelines.cpp',
    'restraints.cpp',
  )
  runtime_args += ['-DCUBEX_WITH_VULKAN', '-DVK_NO_PROTOTYPES', '-DCUBEX_VMA_HEADER=<@0@>'.format(vma_header)]
  driver_headers += vulkan_headers_dep

  # A library of its own, so that the rest of the runtime does not wait for the generator.
  generate = executable('copy-gen', 'built_in/kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  copy_kernel = custom_target(output: ['cubex_copy.cubex.hpp', 'cubex_copy.cubex.cpp', 'cubex_copy.cubex.o'],
                              command: [generate, '--built-in', '--targets=vulkan', '@OUTPUT@'])
  runtime_kernels += static_library('cubex-copy', copy_kernel[0], copy_kernel[1], pic: true, include_directories: cubex_include).extract_all_objects(recursive: true)
  runtime_sources += copy_kernel[2]
endif

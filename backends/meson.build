runtime_sources = files(
  'absent.cpp',
  'common/adopt.cpp',
  'common/cache_files.cpp',
  'common/call.cpp',
  'common/device.cpp',
  'common/device_state.cpp',
  'common/dispatch.cpp',
  'common/drivers.cpp',
  'common/event.cpp',
  'common/fit.cpp',
  'common/foreign_tensor.cpp',
  'common/graph.cpp',
  'common/hold.cpp',
  'common/images.cpp',
  'common/keep.cpp',
  'common/kernel_log.cpp',
  'common/launch.cpp',
  'common/launches.cpp',
  'common/linked_sets.cpp',
  'common/memory_pool.cpp',
  'common/overlap.cpp',
  'common/process_exit.cpp',
  'common/program_cache.cpp',
  'common/rankings.cpp',
  'common/scratch.cpp',
  'common/settings.cpp',
  'common/shape.cpp',
  'common/staging.cpp',
  'common/stream.cpp',
  'common/stream_set.cpp',
  'common/stream_state.cpp',
  'common/text.cpp',
  'common/trace.cpp',
  'common/transfer.cpp',
  'common/tuner.cpp',
  'common/views.cpp',
  'common/work.cpp',
)
runtime_args = exact_floats
driver_headers = []

if cuda_found
  runtime_sources += files('cuda/adapter.cpp', 'cuda/api.cpp', 'cuda/context.cpp', 'cuda/interop.cpp', 'cuda/queue.cpp',
                           'cuda/tensor_map.cpp')
  runtime_args += '-DCUBEX_WITH_CUDA'
  driver_headers += cuda_headers_dep
endif

if vulkan_found
  runtime_sources += files(
    'vulkan/adapter.cpp',
    'vulkan/api.cpp',
    'vulkan/batcher.cpp',
    'vulkan/context.cpp',
    'vulkan/device.cpp',
    'vulkan/durations.cpp',
    'vulkan/features.cpp',
    'vulkan/heap.cpp',
    'vulkan/interop.cpp',
    'vulkan/pipeline_files.cpp',
    'vulkan/pipelines.cpp',
    'vulkan/recording.cpp',
    'vulkan/tape.cpp',
    'vulkan/timeline.cpp',
  )
  runtime_args += ['-DCUBEX_WITH_VULKAN', '-DVK_NO_PROTOTYPES', '-DCUBEX_VMA_HEADER=<@0@>'.format(vma_header)]
  driver_headers += vulkan_headers_dep
endif

if cpu_found
  runtime_sources += files('cpu/adapter.cpp', 'cpu/context.cpp', 'cpu/pool.cpp')
  runtime_args += '-DCUBEX_WITH_CPU'
endif

# Also for tests, which put a back end of their own behind the common code.
backends_include = include_directories('.')

if sim_found
  runtime_sources += files(
    'sim/asynchronous.cpp',
    'sim/code.cpp',
    'sim/control.cpp',
    'sim/device.cpp',
    'sim/floats.cpp',
    'sim/integers.cpp',
    'sim/memory.cpp',
    'sim/order.cpp',
    'sim/phases.cpp',
    'sim/planes.cpp',
    'sim/products.cpp',
    'sim/report.cpp',
    'sim/schedule.cpp',
    'sim/settings.cpp',
    'sim/shadow.cpp',
    'sim/values.cpp',
  )
  runtime_args += '-DCUBEX_WITH_SIM'
endif

runtime_libraries = [dependency('dl'), threads_dep]
cubex_lib = static_library('cubex', runtime_sources, cpp_args: runtime_args, pic: true, install: true,
                           # Of the generator, the simulator takes one header: ir/encoding.hpp.
                           include_directories: [cubex_include, backends_include, include_directories('../gen')],
                           dependencies: runtime_libraries + driver_headers)
# An open device points into the kernel sets that it has run, so a library that holds one must stay loaded.
runtime_link_args = ['-Wl,-z,nodelete']
cubex_dep = declare_dependency(link_with: cubex_lib, include_directories: cubex_include, dependencies: runtime_libraries,
                               link_args: runtime_link_args)

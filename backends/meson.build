runtime_sources = files(
  'common/cache_files.cpp',
  'common/device.cpp',
  'common/device_state.cpp',
  'common/drivers.cpp',
  'common/errors.cpp',
  'common/launch/call.cpp',
  'common/launch/dispatch.cpp',
  'common/launch/fit.cpp',
  'common/launch/images.cpp',
  'common/launch/joined_arguments.cpp',
  'common/launch/launch.cpp',
  'common/launch/launches.cpp',
  'common/launch/linked_sets.cpp',
  'common/launch/lists.cpp',
  'common/launch/program_cache.cpp',
  'common/memory/adopt.cpp',
  'common/memory/any_tensor.cpp',
  'common/memory/foreign_tensor.cpp',
  'common/memory/hold.cpp',
  'common/memory/keep.cpp',
  'common/memory/memory_pool.cpp',
  'common/memory/overlap.cpp',
  'common/memory/scratch.cpp',
  'common/memory/staging.cpp',
  'common/memory/transfer.cpp',
  'common/memory/views.cpp',
  'common/process_exit.cpp',
  'common/settings.cpp',
  'common/streams/event.cpp',
  'common/streams/formats.cpp',
  'common/streams/graph.cpp',
  'common/streams/hazards.cpp',
  'common/streams/kernel_log.cpp',
  'common/streams/stream.cpp',
  'common/streams/stream_set.cpp',
  'common/streams/stream_state.cpp',
  'common/streams/trace.cpp',
  'common/streams/work.cpp',
  'common/tuning/rankings.cpp',
  'common/tuning/shape.cpp',
  'common/tuning/tuner.cpp',
)

# Each back end's folder adds to the sources and to these.
runtime_args = exact_floats + zstd_args
driver_headers = []
runtime_kernels = []
foreach name : backend_names
  subdir(name)
endforeach

# Also for tests, which put a back end of their own behind the common code.
backends_include = include_directories('.')

# The system's headers define many common words, so that file is compiled apart.
runtime_platform_lib = static_library('cubex-platform', is_windows ? 'common/platform/windows.cpp' : 'common/platform/posix.cpp',
                                      pic: true, include_directories: [cubex_include, backends_include])

runtime_libraries = [is_windows ? [] : dependency('dl'), threads_dep, zstd_dep]
cubex_lib = static_library('cubex', runtime_sources, cpp_args: runtime_args, pic: true, install: true, override_options: in_units,
                           objects: runtime_kernels, link_whole: runtime_platform_lib,
                           include_directories: [cubex_include, backends_include], dependencies: runtime_libraries + driver_headers)
# An open device points into the kernel sets that it has run, so a library that holds one must stay loaded. Windows and macOS
# are told so at run time.
runtime_link_args = host_machine.system() in ['windows', 'darwin'] ? [] : ['-Wl,-z,nodelete']
if is_windows
  # A DLL has a copy of its own. MinGW would export it, and a program would then link parts of both.
  runtime_link_args += cpp.get_supported_link_arguments('-Wl,--exclude-libs=libcubex.a:libcubex-ops.a')
endif
cubex_dep = declare_dependency(link_with: cubex_lib, include_directories: cubex_include, dependencies: runtime_libraries,
                               link_args: runtime_link_args)

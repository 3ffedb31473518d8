ops_sources = files(
  'attention.cpp',
  'casts.cpp',
  'conv.cpp',
  'copies.cpp',
  'counts.cpp',
  'extremes.cpp',
  'gathers.cpp',
  'layout.cpp',
  'maps.cpp',
  'matmul.cpp',
  'norms.cpp',
  'quantize.cpp',
  'random.cpp',
  'reduction.cpp',
  'request.cpp',
  'scans.cpp',
  'softmax.cpp',
  'sorts.cpp',
  'sums.cpp',
)

# Meson builds whatever it would install, so that is left to an option.
cubex_ops_lib = static_library('cubex-ops', ops_sources, ops_kernels, pic: true, build_by_default: false,
                               install: get_option('install_ops'), cpp_args: exact_floats, dependencies: cubex_dep,
                               # Of the generator, it takes one header: ops/contract.hpp.
                               include_directories: [backends_include, gen_include])
cubex_ops_dep = declare_dependency(link_with: cubex_ops_lib, dependencies: cubex_dep)
meson.override_dependency('cubex-ops', cubex_ops_dep)
if get_option('install_ops')
  pkgconfig.generate(cubex_ops_lib, name: 'cubex-ops', description: 'The prebuilt kernels of cubex')
endif

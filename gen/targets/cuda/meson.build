gen_sources += files(
  'async_readers.cpp',
  'copies.cpp',
  'divide_by_constants.cpp',
  'early.cpp',
  'emit.cpp',
  'hopper.cpp',
  'instructions.cpp',
  'lowering.cpp',
  'pin_sums.cpp',
  'polyfills.cpp',
  'share_reciprocals.cpp',
  'toolchain.cpp',
  'warp.cpp',
  'widen_indices.cpp',
)
tool_sources += files(cuda_found ? 'nvrtc.cpp' : 'absent.cpp')
toolless_sources += files('absent.cpp')

if cuda_found
  default_targets += cuda_architectures
  gen_needs += nvrtc_dep
  gen_linking = {'libraries': gen_linking['libraries'] + ['nvrtc'], 'directories': gen_linking['directories'] + cuda_libraries,
                 'arguments': gen_linking['arguments'] + cuda_link_args}
endif

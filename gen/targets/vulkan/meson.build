gen_sources += files(
  'count_registers.cpp',
  'exact_fma.cpp',
  'fallbacks/mend_floats.cpp',
  'fallbacks/narrow_planes.cpp',
  'fallbacks/split_atomic_sums.cpp',
  'fallbacks/split_wide_integers.cpp',
  'fallbacks/wide_polyfills.cpp',
  'fallbacks/words.cpp',
  'fold_offsets.cpp',
  'hide_conversions.cpp',
  'ladder.cpp',
  'lowering.cpp',
  'matrices.cpp',
  'move_locals.cpp',
  'move_tables.cpp',
  'narrow_barriers.cpp',
  'part_comparisons.cpp',
  'part_divisions.cpp',
  'polyfills.cpp',
  'reconvergence.cpp',
  'test_fma.cpp',
  'toolchain.cpp',
  'use_native_floats.cpp',
  'use_reciprocals.cpp',
)
gen_config.set10('CUBEX_TOOLS_KNOW_RECONVERGENCE', spirv_dep.found() and spirv_tools.version().version_compare('>=2024.1'))
gen_config.set10('CUBEX_TOOLS_KNOW_MATRICES', spirv_dep.found() and spirv_tools.version().version_compare('>=2025.2'))
gen_config.set10('CUBEX_TOOLS_KNOW_FP8', spirv_dep.found() and spirv_tools.version().version_compare('>=2025.3'))

default_targets += vulkan_found ? ['vulkan'] : []
toolless_sources += files('absent.cpp')

if spirv_dep.found()
  tool_sources += files(
    'spirv/compact.cpp',
    'spirv/control.cpp',
    'spirv/matrices.cpp',
    'spirv/memory.cpp',
    'spirv/module.cpp',
    'spirv/operations.cpp',
    'spirv/packed.cpp',
    'spirv/validate.cpp',
  )
  gen_needs += spirv_dep
  gen_linking = {'libraries': gen_linking['libraries'] + [spirv_tools.name()], 'directories': gen_linking['directories'] + [spirv_tools.get_variable('libdir')],
                 'arguments': gen_linking['arguments']}
else
  tool_sources += files('absent.cpp')
endif

gen_sources += files(
  'defer_sums.cpp',
  'emit.cpp',
  'frame.cpp',
  'hoist_checks.cpp',
  'lowering.cpp',
  'matrices.cpp',
  'narrow_loops.cpp',
  'polyfills.cpp',
  'predicate.cpp',
  'prelude/atomics.cpp',
  'prelude/basics.cpp',
  'prelude/memory.cpp',
  'prelude/planes.cpp',
  'prelude/products.cpp',
  'prelude/vectors.cpp',
  'prelude/wide_vectors.cpp',
  'rows.cpp',
  'serialise_units.cpp',
  'spans.cpp',
  'speculate.cpp',
  'toolchain.cpp',
  'vectors/accesses.cpp',
  'vectors/choice.cpp',
  'vectors/shapes.cpp',
  'vectors/vectorise.cpp',
)
default_targets += cpu_levels
widest_levels += 'avx512'

cpu_flags = []
if get_option('b_sanitize') != 'none'
  cpu_flags += ['-fsanitize=' + ','.join([get_option('b_sanitize')]), '-fno-sanitize-recover=all']
endif
gen_config.set('CUBEX_CPU_FLAGS', cpu_flags.length() == 0 ? '' : '"' + '", "'.join(cpu_flags) + '"')

gen_sources += files(
  'emit.cpp',
  'frame.cpp',
  'independence.cpp',
  'lowering.cpp',
  'matrices.cpp',
  'polyfills.cpp',
  'predicate.cpp',
  'serialise_units.cpp',
  'spans.cpp',
  'speculate.cpp',
  'toolchain.cpp',
)
default_targets += cpu_levels
widest_levels += 'avx512'

cpu_flags = []
if get_option('b_sanitize') != 'none'
  cpu_flags += ['-fsanitize=' + ','.join([get_option('b_sanitize')]), '-fno-sanitize-recover=all']
endif
gen_config.set('CUBEX_CPU_FLAGS', cpu_flags.length() == 0 ? '' : '"' + '", "'.join(cpu_flags) + '"')

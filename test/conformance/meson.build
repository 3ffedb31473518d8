# A topic is a kernel file and the test file that launches it. The topics of a folder make one suite.
conformance_topics = {
  'control': ['statements', 'ranges', 'geometry', 'choices'],
  'memory': ['accesses', 'arrays', 'arguments', 'proofs', 'sizes'],
  'planes': ['lanes', 'divergence', 'cubes', 'clusters', 'atomics', 'halves', 'matches', 'locks'],
  'matrices': ['fragments'],
  'floats': ['exact', 'chains'],
  'values': ['names', 'records', 'small_linear'],
  'low_level': ['bytes', 'narrow', 'merging', 'hints'],
  'at_launch': ['shared', 'sequences', 'lists'],
  'launchers': ['calls', 'messages', 'steps', 'gates', 'grids'],
}

foreach suite, topics : conformance_topics
  # The fake back end stands in for a second device.
  sources = suite == 'launchers' ? files('../runtime/mocked/fake.cpp') : []
  sources += suite == 'low_level' ? rounds_floats : []
  foreach topic : topics
    generate = executable(topic + '-gen', suite / topic + '_kernels.cpp', dependencies: cubex_gen_dep,
                          kwargs: generator_options)
    sources += custom_target(output: [topic + '.cubex.hpp', topic + '.cubex.cpp', topic + '.cubex.o'],
                             command: [generate, '@OUTPUT@'])
    sources += suite / topic + '_test.cpp'
  endforeach
  device_suites += executable('conformance_' + suite, sources, include_directories: backends_include,
                              dependencies: test_dep, override_options: quick_build)
endforeach

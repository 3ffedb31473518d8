ops_test_dep = declare_dependency(dependencies: [test_dep, cubex_ops_dep],
                                  link_with: static_library('ops-arrays', 'arrays.cpp', 'catalogue.cpp', dependencies: test_dep))
ops_topics = {
  'elementwise': ['maps', 'layout', 'random', 'quantize', 'refusals'],
  'reductions': ['reductions'],
  'scans': ['scans', 'sort'],
  'matmul': ['matmul'],
  'layers': ['attention', 'conv'],
  'edges': ['aliases', 'empties', 'extremes', 'variants'],
  'norms': ['norms', 'memory', 'repeats'],
}

foreach suite, topics : ops_topics
  sources = []
  foreach topic : topics
    sources += topic + '_test.cpp'
  endforeach
  device_suites += executable('ops_' + suite, sources, rounds_floats, dependencies: ops_test_dep, override_options: ['optimization=1'])
endforeach

blocks = []
foreach name : ['blocks', 'epilogues']
  generate = executable(name + '-gen', name + '_kernels.cpp', dependencies: cubex_gen_dep, override_options: ['optimization=0'])
  blocks += custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
  blocks += name + '_test.cpp'
endforeach
device_suites += executable('blocks', blocks, rounds_floats, dependencies: test_dep, override_options: ['optimization=1'])

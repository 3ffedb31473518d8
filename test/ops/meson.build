ops_test_dep = declare_dependency(dependencies: [test_dep, cubex_ops_dep],
                                  link_with: static_library('ops-arrays', 'arrays.cpp', dependencies: test_dep))
ops_topics = {
  'elementwise': ['maps', 'layout', 'random', 'quantize', 'refusals'],
  'reductions': ['reductions'],
  'scans': ['scans', 'sort'],
  'norms': ['norms', 'memory'],
}

foreach suite, topics : ops_topics
  sources = []
  foreach topic : topics
    sources += topic + '_test.cpp'
  endforeach
  device_suites += executable('ops_' + suite, sources, rounds_floats, dependencies: ops_test_dep, override_options: ['optimization=1'])
endforeach

generate = executable('blocks-gen', 'blocks_kernels.cpp', dependencies: cubex_gen_dep, override_options: ['optimization=0'])
blocks = custom_target(output: ['blocks.cubex.hpp', 'blocks.cubex.cpp', 'blocks.cubex.o'], command: [generate, '@OUTPUT@'])
device_suites += executable('blocks', 'blocks_test.cpp', blocks, rounds_floats, dependencies: test_dep, override_options: ['optimization=1'])

ops_test_dep = declare_dependency(dependencies: [test_dep, cubex_ops_dep],
                                  link_with: static_library('ops-arrays', 'arrays.cpp', 'catalogue.cpp', dependencies: test_dep,
                                                            override_options: fair_build))
ops_topics = {
  'elementwise': ['maps', 'layout', 'random', 'quantize', 'refusals'],
  'reductions': ['reductions'],
  'scans': ['scans', 'sort'],
  'matmul': ['matmul'],
  'layers': ['attention', 'conv'],
  'edges': ['edges/aliases', 'edges/empties', 'edges/extremes', 'edges/variants'],
  'norms': ['norms', 'memory', 'repeats'],
  'science': ['science/fft', 'science/segments', 'science/sample'],
  'serving': ['serving/experts', 'serving/paged', 'serving/tokens', 'serving/weights'],
  'training': ['training/attention', 'training/images', 'training/optimiser', 'training/rows'],
}

foreach suite, topics : ops_topics
  sources = []
  foreach topic : topics
    sources += topic + '_test.cpp'
  endforeach
  device_suites += executable('ops_' + suite, sources, rounds_floats, dependencies: ops_test_dep,
                              override_options: fair_build)
endforeach

blocks = []
foreach name : ['blocks', 'epilogues', 'science', 'serving', 'training']
  generate = executable(name + '-gen', 'blocks' / name + '_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  blocks += custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
  blocks += 'blocks' / name + '_test.cpp'
endforeach
device_suites += executable('blocks', blocks, rounds_floats, dependencies: ops_test_dep, override_options: fair_build)

# A build for one GPU leaves out the products of the others, which must not spill either.
foreach architecture : cuda_found ? ['sm_80', 'sm_100', 'sm_120'] : []
  if architecture not in known or architecture in cuda_architectures
    continue
  endif
  foreach name, generator : ops_product_generators
    stem = meson.current_build_dir() / architecture + '_' + name + '.cubex'
    script_tests += {'name': architecture + '-' + name, 'program': generator, 'repeats': true,
                     'args': ['--targets=' + architecture, '--no-spills', stem + '.hpp', stem + '.cpp', stem + '.o']}
  endforeach
endforeach

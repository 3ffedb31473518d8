tile_includes = include_directories('../../examples')
tile_topics = {'tiles': ['language', 'lessons', 'products']} + (sim_found ? {'tile_programs': ['programs']} : {})

tile_generators = {}
foreach suite, topics : tile_topics
  sources = []
  foreach topic : topics
    generate = executable('tile-' + topic + '-gen', topic + '_kernels.cpp', include_directories: [gen_include, tile_includes, '..'],
                          dependencies: cubex_gen_dep, kwargs: generator_options)
    tile_generators += {topic: generate}
    sources += custom_target(output: [topic + '.cubex.hpp', topic + '.cubex.cpp', topic + '.cubex.o'],
                             command: [generate, '@OUTPUT@'])
    sources += topic + '_test.cpp'
  endforeach
  device_suites += executable(suite, sources, dependencies: test_dep, override_options: quick_build)
endforeach

if cuda_found and 'sm_90' in known
  script_tests += {'name': 'tile-report', 'program': python,
                   'args': [files('report.py'), tile_generators['language'], tile_generators['products']]}
endif

tile_includes = include_directories('../../examples')
tile_topics = {'tiles': ['language', 'lessons', 'products']} + (sim_found ? {'tile_programs': ['programs']} : {})

foreach suite, topics : tile_topics
  sources = []
  foreach topic : topics
    generate = executable('tile-' + topic + '-gen', topic + '_kernels.cpp', include_directories: [gen_include, tile_includes, '..'],
                          dependencies: cubex_gen_dep, override_options: ['optimization=0'])
    sources += custom_target(output: [topic + '.cubex.hpp', topic + '.cubex.cpp', topic + '.cubex.o'],
                             command: [generate, '@OUTPUT@'])
    sources += topic + '_test.cpp'
  endforeach
  device_suites += executable(suite, sources, dependencies: test_dep, override_options: quick_build)
endforeach

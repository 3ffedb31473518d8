sets = {}
foreach name : ['image', 'image_blur', 'library']
  generate = executable(name + '-gen', name + '.cpp', native: meson.is_cross_build(),
                        dependencies: dependency('cubex-gen', native: meson.is_cross_build()))
  sets += {name: custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])}
endforeach

library_dep = declare_dependency(sources: sets['library'][0],
                                 link_with: shared_library('library', sets['library'], dependencies: dependency('cubex')))
executable('main', 'main.cpp', sets['image'], sets['image_blur'], dependencies: [dependency('cubex'), library_dep],
           override_options: ['unity=on'])
executable('formula', 'formula.cpp', dependencies: dependency('cubex-evaluate'))

ops_dep = dependency('cubex-ops', required: false)
if ops_dep.found()
  executable('prebuilt', 'prebuilt.cpp', dependencies: ops_dep, build_by_default: false)
  executable('one_family', 'one_family.cpp', dependencies: dependency('cubex-ops-softmax'), build_by_default: false)
endif

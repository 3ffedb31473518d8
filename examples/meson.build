foreach name : ['gelu']
  generate = executable(name + '-gen', name / 'kernels.cpp', dependencies: cubex_gen_dep)
  kernels = custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
  executable(name, name / 'main.cpp', kernels, dependencies: [cubex_dep, standalone_dep])
endforeach

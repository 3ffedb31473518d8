example_programs = []
foreach folder : ['01_first_kernel', '02_let_and_var', '03_functions', '04_variants', '05_shared_memory', '06_planes',
                  '07_steps', '08_structs', '09_debugging', 'gelu', 'sha256']
  # The namespace, which cannot begin with a lesson's number.
  name = folder.startswith('0') ? folder.substring(3) : folder
  generate = executable(folder + '-gen', folder / 'kernels.cpp', dependencies: cubex_gen_dep)
  kernels = custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
  example_programs += executable(folder, folder / 'main.cpp', kernels, dependencies: [cubex_dep, boost_dep, standalone_dep])
endforeach

example_programs = []
foreach folder : ['01_first_kernel', '02_let_and_var', '03_functions', '04_variants', '05_shared_memory', '06_planes',
                  '07_steps', '08_structs', '09_debugging', '10_library', 'gelu', 'matmul_ladder', 'sha256']
  # The namespace, which cannot begin with a lesson's number.
  name = folder[0] in ['0', '1'] ? folder.substring(3) : folder
  generate = executable(folder + '-gen', folder / 'kernels.cpp', dependencies: cubex_gen_dep)
  kernels = custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
  example_programs += executable(folder, folder / 'main.cpp', kernels,
                                 dependencies: [name in ['library', 'matmul_ladder'] ? cubex_ops_dep : cubex_dep, boost_dep, standalone_dep])
endforeach

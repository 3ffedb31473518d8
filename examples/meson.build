example_programs = []
example_kernels = {}

# A namespace cannot begin with a lesson's number.
example_sets = {'gpt2': 'gpt2_kernels', 'heat': 'heat', 'path_tracer': 'path_tracer', 'all_reduce': 'all_reduce',
                'poisson': 'poisson', 'llm': 'llm_kernels', 'gpt2/train': 'gpt2_training', 'inverse_render': 'inverse_render'}
lessons = ['01_first_kernel', '02_let_and_var', '03_functions', '04_variants', '05_shared_memory', '06_planes',
           '07_steps', '08_structs', '09_debugging', '10_library', 'fft', 'gelu', 'matmul_ladder', 'mpm', 'q4_matvec',
           'rms_norm', 'sha256']
foreach folder : lessons
  example_sets += {folder: folder[0] in ['0', '1'] ? folder.substring(3) : folder}
endforeach

foreach folder, name : example_sets
  generate = executable(folder.underscorify() + '-gen', folder / 'kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  example_kernels += {folder: custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'],
                                            command: [generate, '@OUTPUT@'])}
endforeach

example_libraries = {'10_library': [ops_family_deps['sort'], ops_family_deps['scans']], 'matmul_ladder': cubex_ops_dep,
                     'mpm': cubex_evaluate_dep, 'poisson': ops_family_deps['fft'], 'inverse_render': cubex_ops_dep}
example_dep = declare_dependency(dependencies: [cubex_dep, boost_dep, standalone_dep])
foreach folder : lessons
  example_programs += executable(folder, folder / 'main.cpp', example_kernels[folder],
                                 dependencies: [example_dep, example_libraries.get(folder, [])], override_options: in_one_unit)
endforeach

# Each of the rest is built if its packages are there.
applications = {}
mpi_dep = dependency('mpi', language: 'cpp', include_type: 'system', required: false)
nccl_dep = dependency('nccl', include_type: 'system', required: false)

json_dep = dependency('nlohmann_json', include_type: 'system', required: false)
pcre2_dep = dependency('libpcre2-8', version: '>=10.40', include_type: 'system', required: false)
if json_dep.found() and pcre2_dep.found()
  models_needs = [example_dep, cubex_ops_dep, json_dep, pcre2_dep]
  models_lib = static_library('models', 'models/gguf.cpp', 'models/safetensors.cpp', 'models/tensors.cpp', 'models/tokenizer.cpp',
                              'models/words.cpp', dependencies: models_needs, override_options: in_one_unit)
  foreach name, sources : {'gpt2': files('gpt2/config.cpp', 'gpt2/generation.cpp', 'gpt2/main.cpp', 'gpt2/weights.cpp'),
                           'llm': files('llm/chat.cpp', 'llm/engine.cpp', 'llm/main.cpp', 'llm/model.cpp', 'llm/source.cpp')}
    applications += {name: executable(name, sources, example_kernels[name], link_with: models_lib, dependencies: models_needs,
                                      override_options: in_one_unit)}
  endforeach

  training_lib = static_library('gpt2-training', 'gpt2/config.cpp', 'gpt2/weights.cpp', 'gpt2/train/checkpoint.cpp', 'gpt2/train/model.cpp',
                                'gpt2/train/passes.cpp', 'gpt2/train/train.cpp', example_kernels['gpt2/train'], link_with: models_lib,
                                dependencies: models_needs, override_options: in_one_unit)
  applications += {'gpt2_train': executable('gpt2_train', 'gpt2/train/alone.cpp', link_with: training_lib, dependencies: models_needs)}
  if mpi_dep.found()
    with_nccl = []
    if cuda_found and nccl_dep.found()
      with_nccl = declare_dependency(compile_args: '-DHAS_NCCL', dependencies: [cuda_headers_dep, nccl_dep, cpp.find_library('rt'),
                                                                                cpp.find_library('cudart_static', dirs: cuda_libraries)])
    endif
    applications += {'gpt2_train_mpi': executable('gpt2_train_mpi', 'gpt2/train/together.cpp', link_with: training_lib,
                                                  dependencies: [models_needs, mpi_dep, with_nccl])}
  endif
endif

png_dep = dependency('libpng', version: '>=1.6', include_type: 'system', required: false)
foreach folder : png_dep.found() ? ['heat', 'inverse_render', 'path_tracer', 'poisson'] : []
  applications += {folder: executable(folder, folder / 'main.cpp', example_kernels[folder],
                                      dependencies: [example_dep, png_dep, example_libraries.get(folder, [])], override_options: in_one_unit)}
endforeach

if png_dep.found() and mpi_dep.found()
  applications += {'heat_mpi': executable('heat_mpi', 'heat_mpi/main.cpp', example_kernels['heat'],
                                          dependencies: [cubex_dep, png_dep, mpi_dep], override_options: in_one_unit)}
endif

if cuda_found and nccl_dep.found()
  applications += {'all_reduce': executable('all_reduce', 'all_reduce/main.cpp', example_kernels['all_reduce'],
                                            dependencies: [cubex_dep, cuda_headers_dep, nccl_dep], override_options: in_one_unit)}
endif

# nanobind is compiled from the source that its Python package holds.
example_python = import('python').find_installation('python3', modules: ['nanobind'], required: false)
nanobind_dep = not_found
if example_python.found() and example_python.dependency(required: false).found()
  nanobind = fs.parent(run_command(example_python, '-m', 'nanobind', '--include_dir', check: true).stdout().strip())
  nanobind_dep = declare_dependency(
    include_directories: include_directories(nanobind / 'include', nanobind / 'ext/robin_map/include', is_system: true),
    dependencies: example_python.dependency(include_type: 'system'))
  nanobind_lib = static_library('nanobind', nanobind / 'src/nb_combined.cpp', cpp_args: ['-w', '-fno-strict-aliasing'],
                                gnu_symbol_visibility: 'hidden', pic: true, dependencies: nanobind_dep)
  nanobind_dep = declare_dependency(link_with: nanobind_lib, dependencies: nanobind_dep)

  # examples/python/meson.build does the same as a user's project.
  generate = executable('python-gen', 'python/kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  gated_kernels = custom_target(output: ['gated_kernels.cubex.hpp', 'gated_kernels.cubex.cpp', 'gated_kernels.cubex.o',
                                         'gated_kernels.cubex.python.cpp', 'gated_kernels.pyi'], command: [generate, '@OUTPUT@'])
  applications += {'python': example_python.extension_module('gated_kernels', gated_kernels, dependencies: [cubex_dep, nanobind_dep])}
endif

# A family is a folder of kernel sets and the host code that calls them. One that another needs comes before it.
ops_families = ['arithmetic', 'attention', 'copies', 'casts', 'conv', 'counts', 'experts', 'fft', 'gather', 'images', 'matmul',
                'norms', 'paged', 'quantize', 'random', 'reductions', 'sample', 'scans', 'search', 'segments', 'softmax', 'sort',
                'top', 'training', 'weights']

named_types = []
foreach type : get_option('ops_types')
  named_types += 'cubex::ElementType::' + (type == 'bool' ? 'boolean' : type)
endforeach
if named_types.length() == 0
  error('The option ops_types names no type.')
endif
configure_file(input: 'common/named_types.hpp.in', output: 'named_types.hpp', configuration: {'TYPES': ', '.join(named_types)})

# The library is a user: it sees the public headers and its own, and no others.
ops_include = include_directories('.')
ops_host_options = {'pic': true, 'build_by_default': false, 'cpp_args': exact_floats, 'dependencies': cubex_dep,
                    'include_directories': ops_include}
ops_common_lib = static_library('cubex-ops-common', 'common/layout.cpp', 'common/reduced_axes.cpp', 'common/request.cpp',
                                kwargs: ops_host_options, override_options: in_one_unit + ['optimization=1'])

# Another project's compiler or GPU may cost a few registers, and that must not stop its build.
forbids_spills = get_option('werror') and not meson.is_subproject()

ops_libs = {}
ops_product_generators = {}
ops_family_deps = {}
foreach family : ops_families
  # Its meson.build sets family_sets and family_host, and perhaps these.
  family_needs = []                # other families whose operations it calls
  family_computes = false          # whether arithmetic, and not memory, bounds it on a processor
  family_spares_registers = false  # whether a spill is a bug
  family_saves_space = false       # whether its host code is a fifth smaller, for 0.2 us a call
  subdir(family)

  targets = []
  foreach target : default_targets
    if (family_computes or target not in widest_levels) and (get_option('ops_sim') or target not in checking_targets)
      targets += target
    endif
  endforeach
  options = ['--targets=' + ','.join(targets), forbids_spills and family_spares_registers ? '--no-spills' : []]

  sets = []
  foreach name, source : family_sets
    generate = executable(name + '-gen', source, dependencies: cubex_gen_dep, include_directories: ops_include,
                          kwargs: generator_options, build_by_default: false)
    ops_product_generators += family_spares_registers ? {name: generate} : {}
    stem = 'cubex_ops_' + name + '.cubex'
    sets += custom_target(output: [stem + '.hpp', stem + '.cpp', stem + '.o'], command: [generate, options, '@OUTPUT@'])
  endforeach

  ops_libs += {family: static_library('cubex-ops-' + family, family_host, sets, kwargs: ops_host_options,
                                      override_options: in_one_unit + ['optimization=' + (family_saves_space ? 's' : '1')])}
  needs = [cubex_dep]
  foreach other : family_needs
    needs += ops_family_deps[other]
  endforeach
  ops_family_deps += {family: declare_dependency(link_with: [ops_libs[family], ops_common_lib], dependencies: needs)}
  meson.override_dependency('cubex-ops-' + family, ops_family_deps[family])
endforeach

# Meson builds whatever it would install, so that is left to an option.
ops_parts = [ops_common_lib]
foreach family, part : ops_libs
  ops_parts += part
endforeach
cubex_ops_lib = static_library('cubex-ops', link_whole: ops_parts, build_by_default: false, install: get_option('install_ops'),
                               dependencies: cubex_dep)
cubex_ops_dep = declare_dependency(link_with: cubex_ops_lib, dependencies: cubex_dep)
meson.override_dependency('cubex-ops', cubex_ops_dep)

if get_option('install_ops')
  pkgconfig.generate(cubex_ops_lib, name: 'cubex-ops', description: 'The prebuilt kernels of cubex')
  # A program links only the families that it calls, so once installed each name stands for all.
  foreach family : ops_families
    pkgconfig.generate(name: 'cubex-ops-' + family, description: 'A family of the prebuilt kernels of cubex', requires: 'cubex-ops')
  endforeach
endif

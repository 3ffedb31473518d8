zstd_files = {}
foreach user, found : {'runtime': [zstd_dep, host_machine], 'gen': [gen_zstd_dep, build_machine]}
  suffix = {'windows': '.dll.a', 'darwin': '.dylib'}.get(found[1].system(), '.so')
  zstd_files += {user: found[0].found() ? [found[0].get_variable('libdir') / 'libzstd' + suffix] : []}
endforeach

# A cross build installs the generator in a prefix of its own, and it is linked by plain arguments.
native_prefix = get_option('libdir') / 'cubex-native'
native_compile_args = gen_standard + kernel_args
if not gen_has_hana and gen_boost_dep.get_variable('includedir', default_value: '') != ''
  native_compile_args += '-isystem' + gen_boost_dep.get_variable('includedir')
endif
native_link_args = ['-pthread'] + gen_linking['arguments'] + zstd_files['gen']
foreach folder : gen_linking['directories']
  native_link_args += ['-L' + folder, '-Wl,-rpath,' + folder]
endforeach
foreach name : gen_linking['libraries']
  native_link_args += '-l' + name
endforeach

cmake_lists = {
  'RUNTIME_LINK_ARGS': runtime_link_args,
  'KERNEL_ARGS': kernel_args,
  'RUNTIME_LIBRARIES': zstd_files['runtime'],
  'GEN_LIBRARIES': gen_linking['libraries'] + zstd_files['gen'] + (has_hana ? [] : ['Boost::headers']),
  'GEN_DIRECTORIES': gen_linking['directories'],
  'GEN_LINK_ARGS': gen_linking['arguments'],
  'NATIVE_COMPILER': gen_cpp.cmd_array(),
  'NATIVE_COMPILE_ARGS': native_compile_args,
  'NATIVE_LINK_ARGS': native_link_args,
}
cmake_values = {
  'VERSION': meson.project_version(),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'NEEDS_BOOST': has_hana or not boost_dep.found() ? 0 : 1,
  'IS_CROSS': is_cross ? 1 : 0,
  'HAS_EVALUATE': boost_dep.found() ? 1 : 0,
  'HAS_OPS': get_option('install_ops') ? 1 : 0,
}
foreach name, words : cmake_lists
  cmake_values += {name: words.length() == 0 ? '' : '[[' + ']] [['.join(words) + ']]'}
endforeach

cmake_folder = get_option('libdir') / 'cmake/cubex'
foreach file : ['cubexConfig.cmake.in', 'cubexConfigVersion.cmake.in']
  configure_file(input: file, output: '@BASENAME@', configuration: cmake_values, install_dir: cmake_folder)
endforeach
install_data('cubexAddKernels.cmake', install_dir: cmake_folder)

zstd_libraries = zstd_dep.found() ? [zstd_dep.get_variable('libdir') / 'libzstd.so'] : []
cmake_lists = {
  'RUNTIME_LINK_ARGS': runtime_link_args,
  'KERNEL_ARGS': kernel_args,
  'RUNTIME_LIBRARIES': zstd_libraries,
  'GEN_LIBRARIES': gen_linking['libraries'] + zstd_libraries + (has_hana ? [] : ['Boost::headers']),
  'GEN_DIRECTORIES': gen_linking['directories'],
  'GEN_LINK_ARGS': gen_linking['arguments'],
}
cmake_values = {
  'VERSION': meson.project_version(),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'NEEDS_BOOST': has_hana ? 0 : 1,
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

# What a cross build installs for the build machine: a prefix with the generator's library, and the headers again, so
# that no folder of the host's is searched.
install_subdir('../../include/cubex', install_dir: native_prefix / 'include', exclude_files: uninstalled_headers)

# Meson installs no target of the build machine.
native_objects = []
foreach part : [cubex_gen_lib, gen_core_lib, gen_platform_lib]
  native_objects += part.extract_all_objects(recursive: false)
endforeach
installed_gen_lib = custom_target(input: native_objects, output: 'libcubex-gen.a',
                                  command: [find_program('ar', native: true), 'crs', '@OUTPUT@', '@INPUT@'],
                                  install: true, install_dir: native_prefix / 'lib')

native_values = {'VERSION': meson.project_version()}
foreach name, words : {'COMPILE_ARGS': native_compile_args, 'LINK_ARGS': native_link_args}
  escaped = []
  foreach word : words
    escaped += word.replace(' ', '\\ ')
  endforeach
  native_values += {name: ' '.join(escaped)}
endforeach
configure_file(input: 'cubex-gen.pc.in', output: '@BASENAME@', configuration: native_values, install_dir: native_prefix / 'lib/pkgconfig')

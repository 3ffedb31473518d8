# The tests of the generator run where the others do, so a cross build makes it for the host as well, with the targets
# that need no library. The cross file's property hosted_cxx may name a compiler that runs there.
hosted_config = configuration_data()
hosted_config.merge_from(gen_config)
hosted_config.set_quoted('CUBEX_TARGETS', ','.join(cpu_levels + (sim_found ? ['sim'] : [])))
hosted_config.set('CUBEX_COMPILER', '"' + '", "'.join(meson.get_external_property('hosted_cxx', ['c++'])) + '"')
hosted_config.set('CUBEX_COMPRESSES', 'false')
configure_file(output: 'config.hpp', configuration: hosted_config)

hosted_gen_lib = static_library('hosted-gen', gen_sources, toolless_sources, link_with: [cubex_core_lib, hosted_platform_lib],
                                include_directories: [cubex_include, gen_include], cpp_args: [exact_floats, '-DCUBEX_WITH_ZSTD=0'],
                                dependencies: [boost_dep, threads_dep], override_options: in_units + ['optimization=0'],
                                build_by_default: false)
tested_gen_dep = declare_dependency(link_with: hosted_gen_lib, include_directories: cubex_include, compile_args: kernel_args,
                                    dependencies: boost_dep)

hosted_generator = executable('kernels-gen', '../consumer/kernels.cpp', dependencies: tested_gen_dep, override_options: quick_build)
if cpu_found
  script_tests += {'name': 'hosted-generator', 'program': python, 'crosses': true,
                   'args': [files('check.py'), cross_files, meson.project_source_root(), hosted_generator, cubex_lib, cpp.cmd_array(),
                            get_option('cpp_link_args'), is_windows ? [] : ['-pthread', '-Wl,--no-as-needed', '-ldl']]}
endif

is_wanted = not meson.is_subproject()
generate = executable('checks-gen', 'kernels.cpp', dependencies: cubex_gen_dep, build_by_default: false, kwargs: generator_options)
checks = custom_target(output: ['cubex_checks.cubex.hpp', 'cubex_checks.cubex.cpp', 'cubex_checks.cubex.o'],
                       command: [generate, '@OUTPUT@'])
built_as = '@0@, built by @1@ @2@ for @3@ on @4@'.format(meson.project_version(), cpp.get_id(), cpp.version(), host_machine.system(),
                                                         host_machine.cpu())
cubex_info = executable('cubex-info', 'main.cpp', 'self_test.cpp', checks, cpp_args: '-DCUBEX_BUILT_AS="@0@"'.format(built_as),
                        dependencies: [cubex_dep, standalone_dep], include_directories: backends_include,
                        override_options: in_one_unit + ['optimization=0'], build_by_default: is_wanted, install: is_wanted)

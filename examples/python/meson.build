# A project of its own: `pip wheel .` builds it, given cubex as a subproject or through pkg-config.
project('gated', 'cpp', default_options: ['cpp_std=c++20'])

python = import('python').find_installation(pure: false)
nanobind = run_command(python, '-m', 'nanobind', '--include_dir', check: true).stdout().strip() / '..'

generate = executable('kernels-gen', 'kernels.cpp', native: true, dependencies: dependency('cubex-gen', native: true))
kernels = custom_target(output: ['gated_kernels.cubex.hpp', 'gated_kernels.cubex.cpp', 'gated_kernels.cubex.o',
                                 'gated_kernels.cubex.python.cpp', 'gated_kernels.pyi'],
                        command: [generate, '@OUTPUT@'],
                        install: true, install_dir: [false, false, false, false, python.get_install_dir()], install_tag: 'python-runtime')
python.extension_module('gated_kernels', kernels, nanobind / 'src/nb_combined.cpp',
                        cpp_args: ['-I' + nanobind / 'include', '-I' + nanobind / 'ext/robin_map/include', '-fno-strict-aliasing'],
                        link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
                        dependencies: dependency('cubex'), install: true)
python.install_sources('gated.py')

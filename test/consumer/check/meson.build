foreach route : ['subproject', 'pkg-config', 'cmake']
  if route == 'cmake' and not find_program('cmake', required: false).found()
    skipped_tests += {'consumer-cmake': 'there is no cmake'}
    continue
  endif
  with_ops = route != 'subproject' and get_option('install_ops')
  script_tests += {
    'name': 'consumer-' + route,
    'program': python,
    'args': [files('check.py'), route, meson.project_source_root(), meson.global_build_root(), with_ops ? 'ops' : [], real_backends,
             sim_found ? ['sim'] : [], is_cross ? ['--cross-files', cross_files] : []],
    'depends': [cubex_lib, cubex_core_lib, cubex_info, is_cross ? installed_gen_lib : cubex_gen_lib, with_ops ? cubex_ops_lib : []],
    'timeout': 1800,
    'crosses': true,
  }
endforeach

if find_program('cmake', version: '>=3.24', required: false).found()
  script_tests += {'name': 'consumer-fetch-content', 'program': python, 'args': [files('fetch.py'), meson.project_source_root()], 'timeout': 1800}
else
  skipped_tests += {'consumer-fetch-content': 'there is no cmake 3.24'}
endif

# The same files as part of our own build, so that our warnings and the linter reach them.
consumer_generator = executable('kernels-gen', '../kernels.cpp', dependencies: cubex_gen_dep,
                                kwargs: generator_options)
consumer_kernels = custom_target(output: ['kernels.cubex.hpp', 'kernels.cubex.cpp', 'kernels.cubex.o'],
                                 command: [consumer_generator, '@OUTPUT@'])
executable('app', '../main.cpp', consumer_kernels, dependencies: [cubex_dep, standalone_dep],
           override_options: quick_build)

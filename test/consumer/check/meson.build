consumer_backends = (cuda_found ? ['cuda'] : []) + (vulkan_found ? ['vulkan'] : []) + (cpu_found ? ['cpu'] : [])
foreach route : ['subproject', 'installed']
  script_tests += {
    'name': 'consumer-' + route,
    'program': python,
    'args': [files('check.py'), route, meson.project_source_root(), meson.global_build_root(), consumer_backends],
    'depends': [cubex_lib, cubex_gen_lib],
    'timeout': 1800,
  }
endforeach

# The same files as part of our own build, so that our warnings and the linter reach them.
consumer_generator = executable('kernels-gen', '../kernels.cpp', dependencies: cubex_gen_dep)
consumer_kernels = custom_target(output: ['kernels.cubex.hpp', 'kernels.cubex.cpp', 'kernels.cubex.o'],
                                 command: [consumer_generator, '@OUTPUT@'])
executable('app', '../main.cpp', consumer_kernels, dependencies: [cubex_dep, standalone_dep])

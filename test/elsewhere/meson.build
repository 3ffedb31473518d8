if cpu_found
  script_tests += {'name': 'cubex-info', 'program': python, 'args': [files('info.py'), cubex_info, real_backends]}
endif

if vulkan_found
  pipelines = executable('pipelines', 'pipelines.cpp', link_whole: cubex_ops_lib,
                         dependencies: [cubex_dep, vulkan_headers_dep, standalone_dep],
                         include_directories: [backends_include, '..'], build_by_default: false, override_options: quick_build)
  script_tests += {'name': 'least-device', 'program': pipelines, 'args': ['--missing'], 'settings': least_vulkan}
endif

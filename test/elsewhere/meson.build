if vulkan_found
  executable('pipelines', 'pipelines.cpp', link_whole: cubex_ops_lib, dependencies: [cubex_dep, vulkan_headers_dep, standalone_dep],
             include_directories: [backends_include, '..'], build_by_default: false, override_options: quick_build)
endif

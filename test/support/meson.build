test_include = include_directories('..')
test_needs = [catch2_dep, declare_dependency(include_directories: [cubex_include, test_include])]
test_sources = files('main.cpp')
if is_variable('cubex_dep')
  test_needs += [cubex_dep, dependency('dl')]
  test_sources += files('device.cpp')
endif

test_lib = static_library('test-support', test_sources, dependencies: test_needs)
test_dep = declare_dependency(link_with: test_lib, dependencies: test_needs)

test_needs = [catch2_dep, cubex_dep, declare_dependency(include_directories: include_directories('..'))]
test_lib = static_library('test-support', 'main.cpp', 'device.cpp', 'system.cpp', is_windows ? 'windows.cpp' : 'posix.cpp',
                          dependencies: test_needs, override_options: quick_build)
test_dep = declare_dependency(link_with: test_lib, dependencies: test_needs)
rounds_floats = files('rounding.cpp')

operations_kernels = []
foreach name : ['scalar_kernels', 'line_kernels', 'constant_kernels', 'host_kernels', 'lane_kernels', 'case_kernels']
  operations_kernels += custom_target(
    output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'],
    command: [executable(name + '-gen', 'kernels' / name + '.cpp', dependencies: cubex_gen_dep, kwargs: generator_options), '@OUTPUT@'])
endforeach
device_suites += executable('operations', 'cases_test.cpp', 'check.cpp', 'expected.cpp', 'lanes_test.cpp',
                            'literals_test.cpp', 'points.cpp', 'properties_test.cpp', 'types.cpp', operations_kernels,
                            rounds_floats, dependencies: test_dep, override_options: fair_build)

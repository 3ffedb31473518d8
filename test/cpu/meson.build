host_suites += executable('cpu', 'cpu_test.cpp', include_directories: backends_include, dependencies: test_dep,
                          override_options: quick_build)

# Where there is AVX2 the baseline has no vectors, and not every machine has AVX-512. So each width is also built alone.
other_widths = 'avx2' in cpu_levels ? {'_sse': 'cpu', '_avx2': 'avx2', '_sixteen': 'avx2x16'} : {}
if sim_found
  vectors_generator = executable('vectors-gen', 'vectors_kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  foreach suffix, targets : {'': ','.join(cpu_levels)} + other_widths
    name = 'vectors' + suffix
    outputs = [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o']
    host_suites += executable(name, 'vectors_test.cpp',
                              custom_target(output: outputs, command: [vectors_generator, '--targets=sim,' + targets, '@OUTPUT@']),
                              cpp_args: ['-DKERNEL_SET=' + name, '-DKERNEL_HEADER="@0@"'.format(outputs[0]),
                                         '-DNEEDS_AVX2=@0@'.format(targets.startswith('avx2')),
                                         '-DREPORT="@0@"'.format(fs.as_posix(meson.current_build_dir() / name + '.cubex.src/report.txt'))],
                              dependencies: test_dep, override_options: quick_build)
    host_settings += {name: {'CUBEX_CPU_THREADS': '3'}}
  endforeach
endif

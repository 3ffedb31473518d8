trial_lib = static_library('differential-trial', 'trial.cpp', include_directories: cubex_include,
                           override_options: fair_build)
maker_lib = static_library('differential-maker', 'statements.cpp', 'values.cpp',
                           include_directories: [cubex_include, gen_include], override_options: quick_build)
maker_dep = declare_dependency(link_with: [maker_lib, trial_lib], include_directories: gen_include, dependencies: tested_gen_dep)
host_suites += executable('differential_passes', 'passes_test.cpp', include_directories: backends_include,
                          dependencies: [test_dep, maker_dep], override_options: quick_build)

program_count = '-DCUBEX_RANDOM_PROGRAMS=@0@'.format(get_option('random_programs'))
programs_generator = executable('programs-gen', 'generator.cpp', is_cross ? ['statements.cpp', 'trial.cpp', 'values.cpp'] : [],
                                cpp_args: program_count, include_directories: gen_include,
                                dependencies: is_cross ? cubex_gen_dep : maker_dep, kwargs: generator_options)
foreach suffix, targets : {'': ''} + (cpu_found ? other_widths : {})
  name = 'programs' + suffix
  programs = custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'],
                           command: [programs_generator, targets == '' ? [] : '--targets=sim,' + targets, '@OUTPUT@'])
  suite = executable('differential_devices' + suffix, 'devices_test.cpp', programs, rounds_floats, link_with: trial_lib,
                     cpp_args: [program_count, '-DKERNEL_SET=' + name, '-DKERNEL_HEADER="@0@.cubex.hpp"'.format(name)],
                     dependencies: test_dep, override_options: quick_build)
  if suffix == ''
    device_suites += suite
  else
    host_suites += suite
    host_settings += {suite.name(): {'CUBEX_DEVICE': 'cpu'}}
  endif
endforeach

host_suites += executable('differential_names', 'names_test.cpp', dependencies: [test_dep, cubex_evaluate_dep],
                          override_options: quick_build)

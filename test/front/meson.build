front_sources = files('digest_test.cpp', 'identity_test.cpp', 'limits_test.cpp',
                      'literals_test.cpp', 'sizes_test.cpp', 'std_test.cpp',
                      'typing_test.cpp')
host_suites += executable('front', front_sources, include_directories: gen_include, dependencies: [test_dep, tested_gen_dep],
                          override_options: quick_build)

# The compilers that the scripts run, each with the flags that the dependency cubex-gen gives a user.
user_flags = ['-std=c++20', '-I' + meson.project_source_root() / 'include'] + kernel_args
user_compilers = {cpp.get_id(): cpp.cmd_array() + get_option('cpp_args') + user_flags}
strict_flags = ['-Wall', '-Wextra', '-Wpedantic', '-Wshadow', '-Wconversion', '-Werror']

# The other compilers build the same tests. They do not look for Boost and Catch2 where this one does.
other_compilers = {'clang': find_program('clang++-22', 'clang++', version: '>=18', required: false),
                   'gcc12': find_program('g++-12', required: false)}
foreach name, compiler : other_compilers
  if is_cross
    skipped_tests += {'front-' + name: 'that compiler is for the build machine'}
  elif not compiler.found()
    skipped_tests += {'front-' + name: 'there is no ' + (name == 'clang' ? 'clang 18 or later' : 'g++-12')}
  elif name != cpp.get_id()
    command = [compiler.full_path(), '-idirafter', catch2_dep.get_variable('includedir')] + user_flags
    user_compilers += {name: command}
    objects = []
    foreach source : front_sources
      objects += custom_target(input: source, output: name + '-@BASENAME@.o', depfile: name + '-@BASENAME@.d',
                               command: [command, strict_flags, '-I@SOURCE_ROOT@/gen', '-I@SOURCE_ROOT@/test', '-fPIC',
                                         '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
    endforeach
    repeated_suites += executable('front-' + name, objects, dependencies: [test_dep, tested_gen_dep], build_by_default: false)
  endif
endforeach

script_tests += {'name': 'public-blocks', 'program': python, 'args': [files('public_blocks.py'), user_compilers[cpp.get_id()]]}

foreach name, command : user_compilers
  script_tests += {'name': 'headers-alone-' + name, 'program': python,
                   'args': [files('headers_alone.py'), name == cpp.get_id() ? 'all' : 'public', command, strict_flags]}
endforeach

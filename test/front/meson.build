host_suites += executable('front', 'identity_test.cpp', 'limits_test.cpp', 'literals_test.cpp', 'sizes_test.cpp',
                          'typing_test.cpp', include_directories: gen_include, dependencies: [test_dep, cubex_gen_dep])

# The compilers that the scripts run, each with the flags that the dependency cubex-gen gives a user.
user_flags = ['-std=c++20', '-I' + meson.project_source_root() / 'include'] + kernel_args
user_compilers = {cpp.get_id(): cpp.cmd_array() + get_option('cpp_args') + user_flags}

# The toolchain's clang-tidy brings a clang, which does not look for Boost beside itself.
clang = find_program('clang++-22', 'clang++', version: '>=18', required: false)
if cpp.get_id() != 'clang'
  if clang.found()
    user_compilers += {'clang': [clang.full_path(), '-idirafter', fs.parent(clang.full_path()) / '../include'] + user_flags}
  else
    script_tests += {'name': 'clang', 'program': python, 'args': ['-c', 'print("no clang 18 or later"); exit(77)']}
  endif
endif

foreach name, command : user_compilers
  script_tests += {'name': 'headers-alone-' + name, 'program': python,
                   'args': [files('headers_alone.py'), command, '-Wall', '-Wextra', '-Wpedantic', '-Wshadow',
                            '-Wconversion', '-Werror']}
endforeach

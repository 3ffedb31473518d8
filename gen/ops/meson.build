# A set is one object of the library, so a program links only the sets that it calls.
ops_sets = ['casts', 'copies', 'counts', 'extremes', 'gathers', 'layernorm', 'log_softmax', 'maps', 'quantize', 'random',
            'rmsnorm', 'scans', 'softmax', 'sorts', 'sums']
ops_products = ['attention', 'conv', 'matmul_bf16', 'matmul_bytes', 'matmul_f16', 'matmul_floats']
# Another project's compiler or GPU may cost a few registers, and that must not stop its build.
strict = get_option('werror') and not meson.is_subproject() ? ['--no-spills'] : []

ops_kernels = []
foreach name : ops_products + ops_sets
  generate = executable(name + '-gen', name + '.cpp', dependencies: cubex_gen_dep, override_options: ['optimization=0'],
                        build_by_default: false)
  stem = 'cubex_ops_' + name + '.cubex'
  ops_kernels += custom_target(output: [stem + '.hpp', stem + '.cpp', stem + '.o'],
                               command: [generate, name in ops_products ? strict : [], '@OUTPUT@'])
endforeach

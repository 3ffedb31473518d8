# A set is one object of the library, so a program links only the sets that it calls.
ops_kernels = []
foreach name : ['casts', 'copies', 'counts', 'extremes', 'gathers', 'layernorm', 'log_softmax', 'maps', 'quantize',
                'random', 'rmsnorm', 'scans', 'softmax', 'sorts', 'sums']
  generate = executable(name + '-gen', name + '.cpp', dependencies: cubex_gen_dep, override_options: ['optimization=0'],
                        build_by_default: false)
  stem = 'cubex_ops_' + name + '.cubex'
  ops_kernels += custom_target(output: [stem + '.hpp', stem + '.cpp', stem + '.o'], command: [generate, '@OUTPUT@'])
endforeach

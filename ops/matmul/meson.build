family_sets = {'matmul_bf16': files('bf16.cpp'), 'matmul_bytes': files('bytes.cpp'), 'matmul_f16': files('f16.cpp'), 'matmul_floats': files('floats.cpp')}
family_host = files('host.cpp')
family_computes = true
family_spares_registers = true

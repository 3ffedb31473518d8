family_sets = {'attention': files('kernels.cpp')}
family_host = files('host.cpp')
family_computes = true
family_spares_registers = true

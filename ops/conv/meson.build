family_sets = {'conv': files('kernels.cpp'), 'conv_filter': files('filter.cpp')}
family_host = files('host.cpp')
family_computes = true
family_spares_registers = true

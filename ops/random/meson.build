family_sets = {'random': files('kernels.cpp')}
family_host = files('host.cpp')
family_computes = true

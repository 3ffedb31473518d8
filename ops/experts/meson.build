family_sets = {'experts': files('kernels.cpp')}
family_host = files('host.cpp')
family_computes = true
family_saves_space = true

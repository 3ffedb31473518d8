family_sets = {'weights': files('kernels.cpp'), 'k_weights': files('k_formats.cpp')}
family_host = files('host.cpp')
family_computes = true
family_saves_space = true

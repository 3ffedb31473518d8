family_sets = {'gathers': files('kernels.cpp')}
family_host = files('host.cpp')

family_sets = {'copies': files('kernels.cpp')}
family_host = files('host.cpp')

family_sets = {'images': files('kernels.cpp')}
family_host = files('host.cpp')

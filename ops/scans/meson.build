family_sets = {'scans': files('kernels.cpp')}
family_host = files('host.cpp')

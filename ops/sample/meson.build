family_sets = {'samples': files('kernels.cpp')}
family_host = files('host.cpp')
family_saves_space = true

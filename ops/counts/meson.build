family_sets = {'counts': files('kernels.cpp')}
family_host = files('host.cpp')
family_saves_space = true

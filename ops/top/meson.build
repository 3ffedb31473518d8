family_sets = {'top': files('kernels.cpp')}
family_host = files('host.cpp')
family_saves_space = true

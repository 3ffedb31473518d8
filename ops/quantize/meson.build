family_sets = {'quantize': files('kernels.cpp')}
family_host = files('host.cpp')
family_saves_space = true

family_sets = {'softmax': files('kernels.cpp')}
family_host = files('host.cpp')
family_computes = true

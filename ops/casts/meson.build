family_sets = {'casts': files('kernels.cpp')}
family_host = files('host.cpp')
family_needs = ['copies']

family_sets = {'layernorm': files('layernorm.cpp'), 'rmsnorm': files('rmsnorm.cpp'), 'vectors': files('vectors.cpp')}
family_host = files('host.cpp')

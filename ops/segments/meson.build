family_sets = {'segments': files('kernels.cpp'), 'segment_sorts': files('sorts.cpp'), 'runs': files('runs.cpp')}
family_host = files('host.cpp', 'runs_host.cpp')

family_sets = {'segments': files('kernels.cpp'), 'segment_sorts': files('sorts.cpp'), 'runs': files('runs.cpp')}
family_host = files('host.cpp', 'rows_host.cpp', 'runs_host.cpp')
family_saves_space = true

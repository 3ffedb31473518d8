family_sets = {'sums': files('sums.cpp'), 'extremes': files('extremes.cpp')}
family_host = files('extremes_host.cpp', 'sums_host.cpp')

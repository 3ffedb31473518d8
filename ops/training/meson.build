family_sets = {'attention_forward': files('attention_forward.cpp'), 'attention_backward': files('attention_backward.cpp'),
               'row_gradients': files('rows.cpp'), 'optimiser': files('optimiser.cpp')}
family_host = files('attention_host.cpp', 'optimiser_host.cpp', 'rows_host.cpp')
family_needs = ['casts']

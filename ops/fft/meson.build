family_sets = {'fft': files('kernels.cpp'), 'real_fft': files('real.cpp')}
family_host = files('host.cpp')
family_saves_space = true

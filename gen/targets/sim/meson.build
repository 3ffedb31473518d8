gen_sources += files('emit.cpp', 'matrices.cpp', 'prepare.cpp', 'toolchain.cpp')
default_targets += sim_found ? ['sim'] : []
checking_targets += 'sim'

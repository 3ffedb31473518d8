bench_names = ['elementwise', 'zero_cost', 'cpu']
bench_sources = [files('support/race.cpp', 'elementwise/bench.cpp', 'cpu/bench.cpp', 'cpu/loops.cpp', 'cpu/pocl.cpp')]
bench_needs = [cubex_dep, benchmark_dep]

if sim_found
  bench_names += 'simulator'
  bench_sources += files('simulator/bench.cpp')
endif

cudart = cuda_found ? cpp.find_library('cudart_static', dirs: cuda_libraries, required: false) : not_found
if cudart.found()
  peer_args = ['-std=c++17', '-O2', '-ccbin', cpp.cmd_array()[-1], '-Xcompiler', '-fPIC']
  foreach architecture : cuda_architectures
    peer_args += '-gencode=arch=@0@,code=@1@'.format(architecture.replace('sm_', 'compute_'), architecture)
  endforeach
  bench_sources += files('zero_cost/bench.cpp')
  bench_sources += custom_target(input: 'zero_cost/peers.cu', output: 'peers.o', depend_files: 'zero_cost/peers.hpp',
                                 command: [nvcc, peer_args, '-c', '@INPUT@', '-o', '@OUTPUT@'])
  bench_needs += [cudart, cpp.find_library('rt')]
endif

foreach name : bench_names
  generate = executable(name + '-gen', name / 'kernels.cpp', dependencies: cubex_gen_dep)
  bench_sources += custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
endforeach
executable('cubex-bench', bench_sources, include_directories: backends_include, dependencies: bench_needs)

bench_names = ['elementwise', 'zero_cost', 'cpu']
bench_sources = [files('support/race.cpp', 'elementwise/bench.cpp', 'cpu/bench.cpp', 'cpu/loops.cpp', 'cpu/pocl.cpp',
                       'cpu/products.cpp')]
bench_needs = [cubex_dep, cubex_ops_dep, benchmark_dep]
bench_programs = []

openmp = dependency('openmp', required: false)
if openmp.found()
  bench_names += 'ordinary'
  bench_sources += files('ordinary/bench.cpp')
  plain_loops = static_library('plain-loops', 'ordinary/plain.cpp', cpp_args: ['-march=native', '-fno-math-errno', '-fno-trapping-math', '-U_GLIBCXX_ASSERTIONS'],
                               dependencies: openmp, override_options: ['optimization=3'], build_by_default: false)
  bench_needs += declare_dependency(link_with: plain_loops, dependencies: openmp)
endif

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
  bench_sources += files('ops/bench.cpp', 'ops/jobs.cpp', 'ops/torch_peer.cpp')
  bench_sources += custom_target(input: 'ops/cub_peers.cu', output: 'cub_peers.o', depend_files: ['ops/cub_peers.hpp', 'support/cub_scratch.cuh'],
                                 command: [nvcc, peer_args, '-c', '@INPUT@', '-o', '@OUTPUT@'])
  bench_sources += files('products/bench.cpp', 'products/cublas.cpp', 'products/fused.cpp')
  # Nothing runs these on a CPU, and they are many.
  on_gpus = '--targets=' + ','.join(cuda_architectures + (vulkan_found ? ['vulkan'] : []))
  bench_sources += custom_target(
    output: ['products.cubex.hpp', 'products.cubex.cpp', 'products.cubex.o'],
    command: [executable('products-gen', 'products/kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options),
              on_gpus, '@OUTPUT@'])
  bench_sources += files('models/layer.cpp', 'models/products.cpp', 'models/attention.cpp', 'models/conv.cpp', 'models/streaming.cpp',
                         'models/training.cpp')
  bench_sources += files('serving/bench.cpp')
  bench_sources += custom_target(
    output: ['readers.cubex.hpp', 'readers.cubex.cpp', 'readers.cubex.o'],
    command: [executable('readers-gen', 'serving/kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options), on_gpus, '@OUTPUT@'])
  configure_file(input: 'models/model_peers.py', output: 'model_peers.py', copy: true)
  bench_sources += files('tiles/bench.cpp')
  bench_sources += custom_target(
    output: ['tiled.cubex.hpp', 'tiled.cubex.cpp', 'tiled.cubex.o'],
    command: [executable('tiled-gen', 'tiles/kernels.cpp', include_directories: '../examples', dependencies: cubex_gen_dep,
                         kwargs: generator_options), '@OUTPUT@'])
  bench_sources += files('science/fft.cpp', 'science/segments.cpp', 'science/solver.cpp')
  bench_sources += custom_target(input: 'science/peers.cu', output: 'science_peers.o',
                                 depend_files: ['science/peers.hpp', 'support/cub_scratch.cuh'],
                                 command: [nvcc, peer_args, '-c', '@INPUT@', '-o', '@OUTPUT@'])
  bench_sources += custom_target(
    output: ['solvers.cubex.hpp', 'solvers.cubex.cpp', 'solvers.cubex.o'],
    command: [executable('solvers-gen', 'science/kernels.cpp', include_directories: '../examples', dependencies: cubex_gen_dep,
                         kwargs: generator_options), on_gpus, '@OUTPUT@'])
  bench_sources += files('gradients/bench.cpp')
  bench_sources += custom_target(input: 'gradients/peers.cu', output: 'gradient_peers.o', depend_files: 'gradients/peers.hpp',
                                 command: [nvcc, peer_args, '-c', '@INPUT@', '-o', '@OUTPUT@'])
  bench_sources += custom_target(
    output: ['derived.cubex.hpp', 'derived.cubex.cpp', 'derived.cubex.o'],
    command: [executable('derived-gen', 'gradients/kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options), on_gpus, '@OUTPUT@'])
  configure_file(input: 'tiles/triton_peers.py', output: 'triton_peers.py', copy: true)
  configure_file(input: 'ops/torch_peers.py', output: 'torch_peers.py', copy: true)
  bench_needs += [cudart, cpp.find_library('rt')]
endif

# The runtime's peers need the tools of both drivers.
glslang = find_program('glslangValidator', required: false)
bin2c = find_program('bin2c', required: false)
bench_includes = include_directories('.', '../test')
if cudart.found() and vulkan_found and glslang.found() and bin2c.found()
  fatbin = custom_target(input: 'runtime/nudge.cu', output: 'nudge.fatbin',
                         command: [nvcc, peer_args, '-fatbin', '@INPUT@', '-o', '@OUTPUT@'])
  runtime_peers = static_library('runtime-peers', 'runtime/cuda_peer.cpp', 'runtime/vulkan_peer.cpp',
    custom_target(input: fatbin, output: 'nudge_fatbin.h', capture: true,
                  command: [bin2c, '--const', '--type', 'longlong', '--name', 'nudge_fatbin', '@INPUT@']),
    custom_target(input: 'runtime/nudge.comp', output: 'nudge_spirv.h',
                  command: [glslang, '--quiet', '--target-env', 'vulkan1.3', '--vn', 'nudge_spirv', '@INPUT@', '-o', '@OUTPUT@']),
    include_directories: bench_includes, dependencies: [cubex_dep, cuda_headers_dep, vulkan_headers_dep])
  bench_needs += declare_dependency(link_with: runtime_peers)
  bench_sources += files('runtime/bench.cpp')

  foreach set : [['1', 'runtime', 'runtime/kernels.cpp'], ['500', 'many', 'runtime/many_kernels.cpp']]
    generate = executable(set[1] + '-gen', set[2], dependencies: cubex_gen_dep, kwargs: generator_options,
                          build_by_default: false)
    kernels = custom_target(output: [set[1] + '.cubex.hpp', set[1] + '.cubex.cpp', set[1] + '.cubex.o'],
                            command: [generate, '@OUTPUT@'])
    bench_sources += set[1] == 'runtime' ? [kernels] : []
    bench_programs += executable('first-launch-' + set[0], 'runtime/first_launch.cpp', kernels, link_with: runtime_peers,
                                 cpp_args: ['-DKERNEL_SET=' + set[1], '-DKERNEL_HEADER="@0@.cubex.hpp"'.format(set[1])],
                                 dependencies: cubex_dep, build_by_default: set[0] == '1')
  endforeach
endif

foreach name : bench_names
  generate = executable(name + '-gen', name / 'kernels.cpp', dependencies: cubex_gen_dep, kwargs: generator_options)
  bench_sources += custom_target(output: [name + '.cubex.hpp', name + '.cubex.cpp', name + '.cubex.o'], command: [generate, '@OUTPUT@'])
endforeach
alias_target('benchmarks', bench_programs,
             executable('cubex-bench', bench_sources, include_directories: backends_include, dependencies: bench_needs))

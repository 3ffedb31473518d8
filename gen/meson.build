gen_config = configuration_data()
default_targets = cuda_architectures + (vulkan_found ? ['vulkan'] : []) + cpu_levels + (sim_found ? ['sim'] : [])
gen_config.set_quoted('CUBEX_TARGETS', ','.join(default_targets))
compiler_words = []
foreach word : cpp.cmd_array()
  compiler_words += '"' + word.replace('\\', '\\\\').replace('"', '\\"') + '"'
endforeach
gen_config.set('CUBEX_COMPILER', ', '.join(compiler_words))
cpu_flags = []
if get_option('b_sanitize') != 'none'
  cpu_flags += ['-fsanitize=' + ','.join([get_option('b_sanitize')]), '-fno-sanitize-recover=all']
endif
gen_config.set('CUBEX_CPU_FLAGS', cpu_flags.length() == 0 ? '' : '"' + '", "'.join(cpu_flags) + '"')
gen_config.set10('CUBEX_WITH_CUDA', cuda_found)
gen_config.set10('CUBEX_WITH_VULKAN', vulkan_found)
gen_config.set10('CUBEX_TOOLS_KNOW_RECONVERGENCE', vulkan_found and spirv_tools.version().version_compare('>=2024.1'))
gen_config.set10('CUBEX_TOOLS_KNOW_MATRICES', vulkan_found and spirv_tools.version().version_compare('>=2025.2'))
configure_file(output: 'config.hpp', configuration: gen_config)

gen_sources = files(
  'compile.cpp',
  'emit/arguments.cpp',
  'emit/cpp_printer.cpp',
  'emit/cpu.cpp',
  'emit/cuda.cpp',
  'emit/launcher_bodies.cpp',
  'emit/launcher_header.cpp',
  'emit/plan.cpp',
  'emit/report.cpp',
  'emit/sim.cpp',
  'files.cpp',
  'generate.cpp',
  'images.cpp',
  'ir/builder.cpp',
  'ir/numbers.cpp',
  'ir/print.cpp',
  'ir/read/control.cpp',
  'ir/read/fragments.cpp',
  'ir/read/hopper.cpp',
  'ir/read/loops.cpp',
  'ir/read/memory.cpp',
  'ir/read/messages.cpp',
  'ir/read/places.cpp',
  'ir/read/root.cpp',
  'ir/read/steps.cpp',
  'ir/read/tiles.cpp',
  'ir/read/values.cpp',
  'ir/target_name.cpp',
  'ir/text.cpp',
  'ir/tiles.cpp',
  'ir/tree.cpp',
  'ir/verify.cpp',
  'names.cpp',
  'options.cpp',
  'outputs.cpp',
  'passes/apply_polyfills.cpp',
  'passes/check_barriers.cpp',
  'passes/check_waits.cpp',
  'passes/count_indirectly.cpp',
  'passes/cpu/frame.cpp',
  'passes/cpu/independence.cpp',
  'passes/cpu/predicate.cpp',
  'passes/cpu/serialise_units.cpp',
  'passes/cpu/spans.cpp',
  'passes/cpu/speculate.cpp',
  'passes/cpu/split_arrays.cpp',
  'passes/evaluate.cpp',
  'passes/fix_positions.cpp',
  'passes/fix_strides.cpp',
  'passes/fold_constants.cpp',
  'passes/forward_stores.cpp',
  'passes/fuse_products.cpp',
  'passes/intervals.cpp',
  'passes/lower_accesses.cpp',
  'passes/lower_atomics.cpp',
  'passes/lower_messages.cpp',
  'passes/lower_positions.cpp',
  'passes/matrices/async_readers.cpp',
  'passes/matrices/copies.cpp',
  'passes/matrices/cpu.cpp',
  'passes/matrices/elements.cpp',
  'passes/matrices/hopper.cpp',
  'passes/matrices/simulated.cpp',
  'passes/matrices/support.cpp',
  'passes/matrices/tensor_maps.cpp',
  'passes/matrices/vulkan.cpp',
  'passes/matrices/warp.cpp',
  'passes/move_locals.cpp',
  'passes/move_tables.cpp',
  'passes/narrow_barriers.cpp',
  'passes/pack_halves.cpp',
  'passes/part_comparisons.cpp',
  'passes/place_shared.cpp',
  'passes/prove_ranges.cpp',
  'passes/ranges.cpp',
  'passes/remove_dead_code.cpp',
  'passes/remove_jumps.cpp',
  'passes/resolve_bounds.cpp',
  'passes/share_values.cpp',
  'passes/split_lines.cpp',
  'passes/test_fma.cpp',
  'passes/track_active_units.cpp',
  'passes/uniformity.cpp',
  'passes/unroll_loops.cpp',
  'passes/widen_atomics.cpp',
  'passes/widen_floats.cpp',
  'passes/widen_indices.cpp',
  'passes/widen_integers.cpp',
  'passes/widen_plane_operands.cpp',
  'pipeline.cpp',
  'polyfills/atomics.cpp',
  'polyfills/bits.cpp',
  'polyfills/conversions.cpp',
  'polyfills/floats.cpp',
  'polyfills/integers.cpp',
  'polyfills/math.cpp',
  'polyfills/math/algebraic.cpp',
  'polyfills/math/circular.cpp',
  'polyfills/math/error_function.cpp',
  'polyfills/math/exact_fma.cpp',
  'polyfills/math/exponential.cpp',
  'polyfills/math/inverse_circular.cpp',
  'polyfills/math/logarithm.cpp',
  'polyfills/math/power.cpp',
  'polyfills/planes.cpp',
  'polyfills/polyfills.cpp',
  'tools/absent.cpp',
  'tools/host_compiler.cpp',
  'tuning.cpp',
  'variants.cpp',
)
if cuda_found
  gen_sources += files('tools/nvrtc.cpp')
endif
if vulkan_found
  gen_sources += files(
    'emit/spirv/control.cpp',
    'emit/spirv/matrices.cpp',
    'emit/spirv/memory.cpp',
    'emit/spirv/module.cpp',
    'emit/spirv/operations.cpp',
    'tools/spirv_tools.cpp',
  )
endif

# Also for the tests of the passes.
gen_include = include_directories('.')

# Every user of a subproject builds this, and a generator spends most of its time in NVRTC.
cubex_gen_lib = static_library('cubex-gen', gen_sources, pic: true, install: true, cpp_args: exact_floats,
                               override_options: ['optimization=1'],
                               include_directories: [cubex_include, gen_include],
                               dependencies: [boost_dep, nvrtc_dep, spirv_dep, threads_dep])

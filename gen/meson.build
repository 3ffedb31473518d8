gen_config = configuration_data()
compiler_words = []
foreach word : cpp.cmd_array()
  compiler_words += '"' + word.replace('\\', '\\\\').replace('"', '\\"') + '"'
endforeach
gen_config.set('CUBEX_COMPILER', ', '.join(compiler_words))

# What needs no target and no tool, and so may be in a user's program.
core_sources = files(
  'host/formula.cpp',
  'host/interpreter.cpp',
  'ir/builder.cpp',
  'ir/digest.cpp',
  'ir/listing.cpp',
  'ir/numbers.cpp',
  'ir/print.cpp',
  'ir/read/asynchronous.cpp',
  'ir/read/control.cpp',
  'ir/read/fragments.cpp',
  'ir/read/loops.cpp',
  'ir/read/memory.cpp',
  'ir/read/messages.cpp',
  'ir/read/names.cpp',
  'ir/read/places.cpp',
  'ir/read/records.cpp',
  'ir/read/root.cpp',
  'ir/read/sized.cpp',
  'ir/read/steps.cpp',
  'ir/read/tiles.cpp',
  'ir/read/shared_tiles.cpp',
  'ir/read/values.cpp',
  'ir/spell.cpp',
  'ir/text.cpp',
  'ir/matrices.cpp',
  'ir/tiles.cpp',
  'ir/tree.cpp',
  'ir/verify.cpp',
  'passes/analyse/check_barriers.cpp',
  'passes/analyse/check_waits.cpp',
  'passes/analyse/intervals.cpp',
  'passes/analyse/ranges.cpp',
  'passes/analyse/uniformity.cpp',
  'passes/lower/apply_polyfills.cpp',
  'passes/lower/count_indirectly.cpp',
  'passes/lower/lower_accesses.cpp',
  'passes/lower/lower_atomics.cpp',
  'passes/lower/lower_messages.cpp',
  'passes/lower/lower_positions.cpp',
  'passes/lower/pack_halves.cpp',
  'passes/lower/pair_fp8_casts.cpp',
  'passes/lower/place_shared.cpp',
  'passes/lower/place_sized_arrays.cpp',
  'passes/lower/remove_jumps.cpp',
  'passes/lower/resolve_bounds.cpp',
  'passes/lower/split_lines.cpp',
  'passes/lower/track_active_units.cpp',
  'passes/lower/unroll_loops.cpp',
  'passes/lower/widen_atomics.cpp',
  'passes/lower/widen_floats.cpp',
  'passes/lower/widen_integers.cpp',
  'passes/lower/widen_plane_operands.cpp',
  'passes/optimise/evaluate.cpp',
  'passes/optimise/fix_positions.cpp',
  'passes/optimise/fix_strides.cpp',
  'passes/optimise/fold_constants.cpp',
  'passes/optimise/forward_stores.cpp',
  'passes/optimise/fuse_products.cpp',
  'passes/optimise/merge_accesses.cpp',
  'passes/optimise/prove_ranges.cpp',
  'passes/optimise/remove_dead_code.cpp',
  'passes/optimise/share_values.cpp',
  'passes/optimise/split_arrays.cpp',
  'passes/pipeline.cpp',
  'passes/run.cpp',
  'passes/matrices/copies.cpp',
  'passes/matrices/elements.cpp',
  'passes/matrices/tensor_maps.cpp',
  'polyfills/atomics.cpp',
  'polyfills/bits.cpp',
  'polyfills/conversions.cpp',
  'polyfills/floats.cpp',
  'polyfills/integers.cpp',
  'polyfills/library.cpp',
  'polyfills/math.cpp',
  'polyfills/math/algebraic.cpp',
  'polyfills/math/circular.cpp',
  'polyfills/math/error_function.cpp',
  'polyfills/math/exponential.cpp',
  'polyfills/math/inverse_circular.cpp',
  'polyfills/math/logarithm.cpp',
  'polyfills/math/power.cpp',
  'polyfills/planes.cpp',
)

gen_sources = files(
  'driver/bundles.cpp',
  'driver/compile.cpp',
  'driver/generate.cpp',
  'driver/images.cpp',
  'driver/names.cpp',
  'driver/options.cpp',
  'driver/outputs.cpp',
  'driver/tuning.cpp',
  'driver/variants.cpp',
  'launchers/bodies.cpp',
  'launchers/header.cpp',
  'launchers/plan.cpp',
  'launchers/report.cpp',
  'passes/analyse/dependence.cpp',
  'passes/tiles/align_accesses.cpp',
  'passes/tiles/check_tiles.cpp',
  'passes/tiles/delay_products.cpp',
  'passes/tiles/feeds.cpp',
  'passes/tiles/fuse_dots.cpp',
  'passes/tiles/hoist_divisions.cpp',
  'passes/tiles/lower.cpp',
  'passes/tiles/make_arrays.cpp',
  'passes/tiles/order_accesses.cpp',
  'passes/tiles/order_cubes.cpp',
  'passes/tiles/pass.cpp',
  'passes/tiles/pipeline_loads.cpp',
  'passes/tiles/place_waits.cpp',
  'passes/tiles/prefetch_loads.cpp',
  'passes/tiles/registers/accesses.cpp',
  'passes/tiles/registers/inference.cpp',
  'passes/tiles/registers/joins.cpp',
  'passes/tiles/registers/layout.cpp',
  'passes/tiles/registers/moves.cpp',
  'passes/tiles/registers/outlets.cpp',
  'passes/tiles/registers/products.cpp',
  'passes/tiles/registers/values.cpp',
  'passes/tiles/registers/variables.cpp',
  'passes/tiles/skip_masks.cpp',
  'passes/tiles/specialise_warps.cpp',
  'passes/tiles/split_depth.cpp',
  'passes/tiles/stage_operands.cpp',
  'platform/files.cpp',
  'platform/host_compiler.cpp',
  'targets/arguments.cpp',
  'targets/cpp_printer.cpp',
  'targets/toolchain.cpp',
)

# Each target's folder adds to the sources, the configuration and these.
gen_needs = [boost_dep, threads_dep, zstd_dep]
default_targets = []
widest_levels = []     # of those, the ones that help only where arithmetic is the bound
checking_targets = []  # and the ones that are no device
gen_linking = {'libraries': [], 'directories': [], 'arguments': []}  # for the CMake package
foreach name : backend_names
  subdir('targets' / name)
endforeach

gen_config.set_quoted('CUBEX_TARGETS', ','.join(default_targets))
configure_file(output: 'config.hpp', configuration: gen_config)

# Also for the tests of the passes.
gen_include = include_directories('.')

# Every user of a subproject builds this, and a generator spends most of its time in other compilers.
cubex_core_lib = static_library('cubex-evaluate', core_sources, pic: true, install: true, cpp_args: exact_floats,
                                override_options: ['optimization=1'] + in_units,
                                include_directories: [cubex_include, gen_include], dependencies: [boost_dep, threads_dep])
cubex_gen_lib = static_library('cubex-gen', gen_sources, pic: true, install: true, cpp_args: [exact_floats, zstd_args],
                               link_whole: cubex_core_lib,
                               override_options: ['optimization=1'] + in_units,
                               include_directories: [cubex_include, gen_include], dependencies: gen_needs)

gen_config = configuration_data()

# What compiles the kernels for the host's processor: its compiler, with those of its flags that say which machine that is.
kernel_compiler = cpp.get_argument_syntax() == 'msvc' ? ['clang++'] : cpp.cmd_array()
previous = ''
foreach word : get_option('cpp_args')
  if (word in ['-target', '-arch'] or previous in ['-target', '-arch'] or word.startswith('--target=')
      or word.startswith('-mabi=') or word.contains('-version-min='))
    kernel_compiler += word
  endif
  previous = word
endforeach
compiler_words = []
foreach word : kernel_compiler
  compiler_words += '"' + word.replace('\\', '\\\\').replace('"', '\\"') + '"'
endforeach
gen_config.set('CUBEX_COMPILER', ', '.join(compiler_words))

compresses = zstd_dep.found() and gen_zstd_dep.found()
gen_config.set('CUBEX_COMPRESSES', compresses.to_string())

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
  'ir/read/gates.cpp',
  'ir/read/gradients.cpp',
  'ir/read/grids.cpp',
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
  'passes/gradients/activity.cpp',
  'passes/gradients/adjoint_places.cpp',
  'passes/gradients/differentiator.cpp',
  'passes/gradients/expand.cpp',
  'passes/gradients/forward.cpp',
  'passes/gradients/reverse.cpp',
  'passes/gradients/rules.cpp',
  'passes/gradients/slopes.cpp',
  'passes/gradients/tape.cpp',
  'passes/lower/apply_polyfills.cpp',
  'passes/lower/count_indirectly.cpp',
  'passes/lower/stop_at_gate.cpp',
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
  'passes/optimise/factor_sums.cpp',
  'passes/optimise/fix_positions.cpp',
  'passes/optimise/fix_strides.cpp',
  'passes/optimise/fold_constants.cpp',
  'passes/optimise/forward_stores.cpp',
  'passes/optimise/fuse_products.cpp',
  'passes/optimise/hoist_invariants.cpp',
  'passes/optimise/merge_accesses.cpp',
  'passes/optimise/prove_ranges.cpp',
  'passes/optimise/remove_dead_code.cpp',
  'passes/optimise/share_totals.cpp',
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
  'launchers/python.cpp',
  'launchers/report.cpp',
  'passes/analyse/dependence.cpp',
  'passes/tiles/align_accesses.cpp',
  'passes/tiles/check_tiles.cpp',
  'passes/tiles/delay_products.cpp',
  'passes/tiles/feeds.cpp',
  'passes/tiles/fuse_dots.cpp',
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
  'platform/coff.cpp',
  'platform/files.cpp',
  'platform/host_compiler.cpp',
  'targets/arguments.cpp',
  'targets/cpp_printer.cpp',
  'targets/toolchain.cpp',
)

# Each target's folder adds to the sources, the configuration and these.
tool_sources = []      # those that need a tool's library, where it was found
toolless_sources = []  # and those that would otherwise stand in for them
gen_needs = [gen_boost_dep, dependency('threads', native: is_cross), gen_zstd_dep]
default_targets = []
widest_levels = []     # of those, the ones that help only where arithmetic is the bound
checking_targets = []  # and the ones that are no device
gen_linking = {'libraries': [], 'directories': [], 'arguments': []}  # for the installed packages
foreach name : backend_names
  subdir('targets' / name)
endforeach

gen_config.set_quoted('CUBEX_TARGETS', ','.join(default_targets))
if not is_generator_alone
  configure_file(output: 'config.hpp', configuration: gen_config)
endif

# Also for the tests of the passes.
gen_include = include_directories('.')
gen_platforms = {'windows': files('platform/windows.cpp'), 'other': files('platform/posix.cpp')}

# Every user of a subproject builds this, and a generator spends most of its time in other compilers.
gen_library_options = {'pic': true, 'override_options': ['optimization=1'] + in_units, 'include_directories': [cubex_include, gen_include]}

if boost_dep.found() and not is_generator_alone
  cubex_core_lib = static_library('cubex-evaluate', core_sources, install: true, cpp_args: exact_floats,
                                  dependencies: [boost_dep, threads_dep], kwargs: gen_library_options)
endif

# For the tests of a cross build.
if is_cross
  hosted_platform_lib = static_library('hosted-platform', gen_platforms.get(host_machine.system(), gen_platforms['other']),
                                       build_by_default: false, kwargs: gen_library_options)
endif

# The reading for the generator alone may have come first.
cubex_gen_dep = is_cross and meson.is_subproject() ? dependency('cubex-gen-alone', native: true, required: false) : not_found
if not cubex_gen_dep.found()
  gen_args = [exact_floats, gen_standard, '-DCUBEX_WITH_ZSTD=@0@'.format(gen_zstd_dep.found().to_int())]
  gen_core_lib = is_cross or is_generator_alone ? static_library('cubex-gen-core', core_sources, native: is_cross, cpp_args: gen_args,
                                                                 dependencies: gen_needs, build_by_default: false,
                                                                 kwargs: gen_library_options) : cubex_core_lib
  # The system's headers define many common words, so that file is compiled apart.
  gen_platform_lib = static_library('cubex-gen-platform', gen_platforms.get(build_machine.system(), gen_platforms['other']),
                                    native: is_cross, cpp_args: gen_args, kwargs: gen_library_options)
  cubex_gen_lib = static_library('cubex-gen', gen_sources, tool_sources, native: is_cross, install: not is_cross,
                                 cpp_args: [gen_args, is_generator_alone ? '-I' + runtime_build_root / 'gen' : []],
                                 link_whole: [gen_core_lib, gen_platform_lib], dependencies: gen_needs, kwargs: gen_library_options)
  cubex_gen_dep = declare_dependency(link_with: cubex_gen_lib, include_directories: cubex_include,
                                     compile_args: kernel_args + gen_standard, dependencies: gen_boost_dep)
  meson.override_dependency('cubex-gen', cubex_gen_dep, native: is_cross)
endif
if is_generator_alone
  meson.override_dependency('cubex-gen-alone', cubex_gen_dep)
elif is_cross
  # An executable that lacks `native: true` is then told so.
  meson.override_dependency('cubex-gen', cubex_gen_dep)
endif

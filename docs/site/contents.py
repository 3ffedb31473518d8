"""What the site holds, and in what order."""

# Pages of docs/. One that is not named here comes last.
SECTIONS = {
    "Learn": "tutorial tile-lessons examples coming-from",
    "Write kernels": "language tiles matrices linear low-level gradients blocks semantics accuracy",
    "Run them": "runtime ops serving python interop cpu simulator",
    "The project": "building platforms performance compile-time architecture",
}

# A page of the reference: its file, its title, its page of the manual, and patterns for its names. A name goes to the
# first pattern that matches it in full (these hold `::`), or else to the first that matches its header.
TOPICS = [
    ("kernels", "Kernels and parameters", "language", "*::lang::kernel lang/kernel.hpp lang/param* lang/sized.hpp"),
    ("positions", "Positions", "language", "lang/positions.hpp *::plane_dim *::plane_pos *::plane_count"),
    ("variables", "Names and functions", "language", "lang/names.hpp lang/binders.hpp lang/functions.hpp evaluate.hpp"),
    ("control", "Control flow and debugging", "language", "lang/control.hpp lang/debug.hpp"),
    ("types", "Types and literals", "language", "ir/[es]* lang/literals.hpp lang/elements.hpp lang/structs.hpp"),
    ("maths", "Maths, lines and bits", "semantics", "lang/operators.hpp lang/lines.hpp lang/bits.hpp"),
    ("memory", "Memory in a kernel", "language", "lang/memory.hpp *::shared_sized"),
    ("together", "Planes, barriers and atomics", "language", "*::lang::plane_* lang/collectives.hpp lang/together.hpp"),
    ("exports", "Exporting", "language", "generate.hpp lang/exports.hpp lang/steps.hpp lang/map.hpp"),
    ("tiles", "Tiles", "tiles", "*::tiles::Tile tiles/values.hpp tiles/* *::tiles::Schedule"),
    ("tensor-cores", "Tensor cores and TMA", "matrices", "lang/shared_tiles.hpp lang/fragments.hpp lang/hopper.hpp"),
    ("linear", "Vectors and matrices", "linear", "*::linear::Vec linear/types.hpp linear/v* linear/m* linear/*"),
    ("gradients", "Gradients", "gradients", "autodiff/*"),
    ("blocks", "Building blocks", "blocks", "kernels/*"),
    ("runtime", "Runtime", "runtime", "cubex::Device runtime/device.hpp runtime/stream.hpp runtime/* element_type.hpp"),
    ("interop", "Interop", "interop", "interop/*"),
    ("ops", "Prebuilt operations", "ops", "ops.hpp ops/*"),
]

# A name, a compiled file, and some text on the first line of the declaration that shows the name in use.
EXAMPLES = {
    "cubex::Device": ("examples/01_first_kernel/main.cpp", "int main("),
    "cubex::Stream": ("examples/01_first_kernel/main.cpp", "int main("),
    "cubex::Buffer": ("examples/01_first_kernel/main.cpp", "int main("),
    "cubex::tensor": ("examples/10_library/main.cpp", "int main("),
    "cubex::ops::sort": ("examples/10_library/main.cpp", "int main("),
    "cubex::generate": ("examples/01_first_kernel/kernels.cpp", "int main("),
    "cubex::Line": ("examples/04_variants/kernels.cpp", "auto add_width ="),
    "cubex::lang::kernel": ("examples/01_first_kernel/kernels.cpp", "auto saxpy ="),
    "cubex::lang::over": ("examples/01_first_kernel/kernels.cpp", "auto saxpy ="),
    "cubex::lang::launcher": ("examples/01_first_kernel/kernels.cpp", "int main("),
    "cubex::lang::Let": ("examples/02_let_and_var/kernels.cpp", "auto swap_ends ="),
    "cubex::lang::Var": ("examples/02_let_and_var/kernels.cpp", "auto collatz ="),
    "cubex::lang::while_": ("examples/02_let_and_var/kernels.cpp", "auto collatz ="),
    "cubex::lang::fn": ("examples/03_functions/kernels.cpp", "auto rectify ="),
    "cubex::lang::let": ("examples/03_functions/kernels.cpp", "auto smooth ="),
    "cubex::lang::map": ("examples/03_functions/kernels.cpp", "auto blend ="),
    "cubex::lang::variants": ("examples/04_variants/kernels.cpp", "auto every ="),
    "cubex::lang::for_": ("examples/07_steps/kernels.cpp", "auto partial_sums ="),
    "cubex::lang::steps": ("examples/07_steps/kernels.cpp", "auto sum ="),
    "cubex::lang::over_cubes": ("examples/rms_norm/kernels.cpp", "auto rms_norm ="),
    "cubex::lang::cube_sum": ("examples/rms_norm/kernels.cpp", "auto rms_norm ="),
    "cubex::lang::shared": ("examples/05_shared_memory/kernels.cpp", "auto transpose ="),
    "cubex::lang::sync_cube": ("examples/05_shared_memory/kernels.cpp", "auto transpose ="),
    "cubex::lang::atomic_add": ("examples/06_planes/kernels.cpp", "auto keep_odd ="),
    "cubex::lang::member": ("examples/08_structs/kernels.cpp", "auto height ="),
    "cubex::autodiff::grad": ("test/gradients/forms_kernels.cpp", "auto powers ="),
    "cubex::tiles::Tile": ("examples/tiles/4_matmul.hpp", "auto matmul ="),
    "cubex::tiles::dot": ("examples/tiles/4_matmul.hpp", "auto matmul ="),
}

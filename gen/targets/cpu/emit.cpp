#include "targets/cpu/emit.hpp"

#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include <set>

#include "targets/cpp_printer.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu {
namespace {

constexpr u64 array_alignment = 64;

u64 rounded_up(u64 bytes, u64 multiple) { return (bytes + multiple - 1) / multiple * multiple; }

class CpuPrinter : public CppPrinter {
public:
    CpuPrinter(const Kernel& kernel, const Function& function, const ArgumentBlock& block)
        : CppPrinter(function), kernel_(kernel), top_(function.body), block_(block), names_(block.names(kernel)) {}

    CpuModule module(u32 shared_bytes) {
        std::size_t next = 0;
        const std::string fields = join(block_.fields, "", [&](const ArgumentBlock::Field& field) {
            return concat("    ", type_name(field.type), field.is_address() ? "* " : " ", names_[next++], ";\n");
        });
        const std::string statements = body();
        // Pages of it that no launch touches cost nothing.
        const u64 arena_bytes = rounded_up(kernel_.sizes_shared ? cpu_shared_bytes : shared_bytes, array_alignment);
        std::string before;
        for (const std::string& sums : sums_) {
            before += concat("    if (begins && !is_alone) frame.", sums, ".begin();\n");
            before += concat("    if (first == end) frame.", sums, ".end();\n");
        }
        return {
            concat(
                preludes(),
                "\nstruct Arguments {\n",
                fields,
                "};\n\nstruct Frame {\n",
                members_,
                "};\n\n[[gnu::noinline]] void ",
                kernel_.name,
                "(const Arguments& __restrict given, const u32* __restrict cube_pos, const u32* __restrict "
                "cube_dim,\n        bool is_alone, u8* __restrict arena, Frame& __restrict frame) {\n",
                statements,
                "}\n\n}  // namespace\n\nextern \"C\" void CUBEX_ENTRY(const void* block, const u32* cube_dim, "
                "const u32* cube_count, u64 first, u64 end,\n        bool is_alone, bool begins, void* memory) {\n"
                "    Frame& frame = *(Frame*)((u8*)memory + ",
                arena_bytes,
                ");\n",
                before,
                "    for (Position cube(first, cube_count); first < end; ++first, cube.advance(cube_count))\n        ",
                kernel_.name,
                "(*(const Arguments*)block, cube.axes, cube_dim, is_alone, (u8*)memory, frame);\n",
                "}\n"),
            arena_bytes + std::max(frame_bytes_, array_alignment)};
    }

private:
    // Reading them is much of the time that a small kernel takes.
    [[nodiscard]] std::string preludes() const {
        const auto has = [&](const auto& test) { return contains(top_, test); };
        const bool has_planes =
            has([](const Inst& inst) { return is_among(inst.op, Op::combine_planes, Op::greatest); });
        const bool has_vectors = has([](const Inst& inst) { return inst.op == Op::for_ && inst.number == by_vectors; });
        const bool has_wide = has([](const Inst& inst) {
            if (is_among(inst.op, Op::vector_load, Op::vector_store))
                return inst.type.bits() == 64 ||
                       std::ranges::any_of(inst.args, [](Value arg) { return arg->type.bits() == 64; });
            return inst.type.lanes > 1 && (inst.type.bits() == 64 || inst.op == Op::mul_hi ||
                                           (inst.op == Op::vector && inst.text == std::string_view("quotient")));
        });
        return concat(prelude::basics,
                      has([](const Inst& inst) {
                          return is_atomic(inst.op) || (inst.op == Op::vector_store && inst.number != 0);
                      })
                          ? prelude::atomics
                          : "",
                      has(Op::multiply_arrays) ? prelude::products : "",
                      has_vectors || has_planes ? prelude::vectors : "",
                      has_wide ? prelude::wide_vectors : "",
                      has_vectors ? prelude::memory : "",
                      has_planes ? prelude::planes : "");
    }

    [[nodiscard]] std::string math(const std::string& name) const override { return "__builtin_" + name; }

    [[nodiscard]] std::string type_name(Type type) const override {
        return type.lanes == 1 ? spell(type.elem) : type.elem == Elem::boolean ? "Mask" : concat(spell(type.elem), 'v');
    }

    [[nodiscard]] std::string step_of(const Inst& loop, const std::string& index) const override {
        return loop.number == by_vectors ? index + " += lanes" : CppPrinter::step_of(loop, index);
    }

    [[nodiscard]] const char* test_of(const Inst& branch) const override {
        return branch.number == guards_access ? "LIKELY(@0)" : CppPrinter::test_of(branch);
    }

    // For an atomic_add, or a vector_store that adds.
    std::string adder_of(const Inst& inst, Elem elem) {
        if (inst.number < first_deferred)
            return root_of(inst.args[0])->op == Op::shared ? "AtOnce{true}" : "AtOnce{is_alone}";
        const std::string name = concat(spell(elem), "_sums", inst.number - first_deferred);
        if (sums_.insert(name).second) {
            members_ += concat("    alignas(", array_alignment, ") Sums<", spell(elem), "> ", name, ";\n");
            frame_bytes_ += prelude::sums_bytes;
        }
        return concat("Later<", spell(elem), ">{is_alone, frame.", name, '}');
    }

    void print_atomic(const Inst& inst) {
        const char* const alone = root_of(inst.args[0])->op == Op::shared ? "true" : "is_alone";
        const auto updating = [&](const char* next) {
            define(inst, concat("update(", alone, ", $0, [&]($T old) { return ", next, "; })"));
        };
        switch (inst.op) {
            case Op::atomic_load: return define(inst, "__atomic_load_n(&$0, __ATOMIC_RELAXED)");
            case Op::atomic_store: return statement(inst, "__atomic_store_n(&$0, @1, __ATOMIC_RELAXED)");
            case Op::atomic_exchange: return updating("$T(@1)");
            case Op::atomic_compare_exchange: return updating("old == $1 ? $2 : old");
            case Op::atomic_add: return define(inst, adder_of(inst, inst.type.elem) + ".add($0, @1)");
            case Op::atomic_min: return updating("old < $1 ? old : $1");
            case Op::atomic_max: return updating("old < $1 ? $1 : old");
            case Op::atomic_and: return updating("old & $1");
            case Op::atomic_or: return updating("old | $1");
            default: return updating("old ^ $1");
        }
    }

    void print_combination(const Inst& inst) {
        const auto op = static_cast<Op>(inst.number);
        const bool inclusive = op == Op::plane_inclusive_sum || op == Op::plane_inclusive_prod;
        const bool reduces = is_among(op, OpGroup::reduction);
        statement(inst,
                  concat(reduces ? "reduce<" : "scan<",
                         kernel_.plane != 0 ? kernel_.plane : cpu_plane_dim,
                         reduces     ? ", "
                         : inclusive ? ", true, "
                                     : ", false, ",
                         type_name(inst.args[0]->type),
                         ">(@0, @1, @2, by_",
                         info(join_of(op)).name,
                         ')'));
    }

    // A pattern has only ten operands.
    void print_call(const Inst& inst) {
        const std::string adder = inst.number != 0 ? adder_of(inst, inst.args.back()->type.elem) + ", " : "";
        const std::string call =
            concat(inst.text, '(', adder, join(inst.args, ", ", [&](Value arg) { return operand(arg); }), ')');
        inst.op == Op::vector_store ? line(call + ';') : define(inst, call);
    }

    [[nodiscard]] static std::string vector_pattern(const Inst& inst) {
        const Type from = inst.args[0]->type;
        switch (inst.op) {
            case Op::neg: return "-$0";
            case Op::logical_not:
            case Op::bit_not: return "~$0";
            case Op::fast_div:
            case Op::native_div: return "$0 / $1";
            case Op::native_rem: return "$0 % $1";
            case Op::native_shl: return "$0 << $1";
            case Op::native_shr: return "$0 >> $1";
            case Op::cast:
            case Op::native_cast: return concat("convert<", spell(inst.type.elem), ">(@0)");
            case Op::bit_cast: return "bit_cast<$T>(@0)";
            case Op::is_nan: return "$0 != $0";
            case Op::is_inf: return concat("abs(@0) == splat(", spell(from.elem), "(__builtin_inf()))");
            case Op::fast_sqrt: return "sqrt(@0)";
            case Op::fast_recip: return concat("splat(", spell(from.elem), "(1)) / $0");
            case Op::fast_rsqrt: return concat("splat(", spell(from.elem), "(1)) / sqrt(@0)");
            case Op::fma: return inst.precise ? "fma(@0, @1, @2)" : "fused(@0, @1, @2)";
            default: break;
        }
        if (symbol(inst.op) != nullptr) return concat("$0 ", symbol(inst.op), " $1");
        constexpr const char* lists[] = {"(@0)", "(@0, @1)", "(@0, @1, @2)"};
        return concat(info(inst.op).name, lists[inst.args.size() - 1]);
    }

    // Sums of i32 wrap around, as those of u32 do.
    void print_product(const Inst& inst) {
        const ProductShape shape = ProductShape::of(inst.number);
        const char* type = is_int(inst.args[0]->type.elem) ? "u32" : spell(inst.args[0]->type.elem);
        statement(inst,
                  concat("multiply<",
                         shape.rows,
                         ", ",
                         shape.columns,
                         ", ",
                         shape.depth,
                         ">((",
                         type,
                         "*)@0, (",
                         type,
                         "*)@1, (",
                         type,
                         "*)@2)"));
    }

    // A kernel may run on its caller's stack, which may be small.
    [[nodiscard]] bool belongs_in_frame(const Inst& array) const {
        return std::ranges::count(top_, &array) != 0 || array.args[0]->number * array.type.bytes() > 4096;
    }

    void print_frame_array(const Inst& inst) {
        const std::string name = fresh(inst, "each");
        const u64 count = inst.args[0]->number;
        members_ += concat("    alignas(", array_alignment, ") ", type_name(inst.type), ' ', name, '[', count, "];\n");
        frame_bytes_ += rounded_up(count * inst.type.bytes(), array_alignment);
        alias(inst, "frame." + name);
    }

    void print(const Inst& inst) override {
        if (is_atomic(inst.op)) return print_atomic(inst);
        if (is_chosen_buffer(inst)) return statement(inst, concat("$T* const ", fresh(inst, "buffer"), " = ($T*)$0"));
        if (inst.op == Op::local && belongs_in_frame(inst)) return print_frame_array(inst);
        if (is_among(inst.op, Op::vector, Op::vector_load, Op::vector_store)) return print_call(inst);
        if (inst.type.lanes > 1 && info(inst.op).effect == Effect::pure) return define(inst, vector_pattern(inst));
        // A short circuit would be a branch.
        if (inst.type == Elem::boolean && (inst.op == Op::bit_and || inst.op == Op::bit_or))
            return define(inst, concat("bool($0 ", symbol(inst.op), " $1)"));
        switch (inst.op) {
            case Op::argument:
            case Op::buffer: {
                const std::string& name = names_[block_.index_of(inst)];
                return line(concat("const auto ", fresh(inst, (name + '_').c_str()), " = given.", name, ';'));
            }
            case Op::pointer: return define(inst, "u64(@0)");
            case Op::cube_dim: return define(inst, concat("cube_dim[", inst.number, ']'));
            case Op::native_cube_pos: return define(inst, concat("cube_pos[", inst.number, ']'));
            case Op::greatest: return define(inst, "greatest(@0, @1)");
            case Op::multiply_arrays: return print_product(inst);
            case Op::assume_uniform: return define(inst, "$0");
            case Op::combine_planes: return print_combination(inst);
            case Op::min:
            case Op::max: return define(inst, concat(info(inst.op).name, "<$T>(@0, @1)"));
            // Where the processor has no such instruction, a precise one is a call to the C library.
            case Op::fma: return inst.precise ? CppPrinter::print(inst) : define(inst, "fused(@0, @1, @2)");
            case Op::fence: return line("__atomic_thread_fence(__ATOMIC_SEQ_CST);");
            case Op::fence_cube: return;
            default: return CppPrinter::print(inst);
        }
    }

    const Kernel& kernel_;
    const Block& top_;
    const ArgumentBlock& block_;
    std::vector<std::string> names_;  // of the fields
    std::string members_;             // of the frame
    std::set<std::string> sums_;      // those of them that hold deferred sums
    u64 frame_bytes_ = 0;
};

}  // namespace

CpuModule emit_cpu(const Kernel& kernel, const Function& function, const ArgumentBlock& block, u32 shared_bytes) {
    return CpuPrinter(kernel, function, block).module(shared_bytes);
}

}  // namespace cubex::detail::gen::cpu

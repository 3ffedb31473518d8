#include "polyfills/library.hpp"

#include "ir/kernel.hpp"

namespace cubex::detail::gen {

Library::Library(void (*define)(polyfills::Definitions&)) {
    polyfills::Definitions all;
    define(all);
    for (const polyfills::Definition& one : all)
        entries_.emplace(std::tuple(one.op, one.operand, one.result), Entry{one, {}});
}

const Function* Library::find(const Inst& inst, u32 needs) const {
    const Elem operand = inst.args.empty() ? Elem::none : inst.args[0]->type.elem;
    for (auto [at, end] = entries_.equal_range({inst.op, operand, inst.type.elem}); at != end; ++at) {
        const Entry& entry = at->second;
        if ((entry.definition.needs & (needs | always)) == 0) continue;
        if (!entry.function) entry.function = read_function(parse(entry.definition.tokens));
        return &*entry.function;
    }
    return nullptr;
}

const Library& common_polyfills() {
    static const Library library([](polyfills::Definitions& all) {
        polyfills::define_integers(all);
        polyfills::define_bits(all);
        polyfills::define_conversions(all);
        polyfills::define_floats(all);
        polyfills::define_math(all);
        polyfills::define_planes(all);
        polyfills::define_atomics(all);
    });
    return library;
}

}  // namespace cubex::detail::gen

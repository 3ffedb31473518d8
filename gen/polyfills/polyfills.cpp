#include "polyfills/polyfills.hpp"

#include "ir/kernel.hpp"
#include "ir/library.hpp"

namespace cubex::detail::gen {

const Library& polyfill_library() {
    static const Library library = [] {
        polyfills::Definitions all;
        polyfills::define_integers(all);
        polyfills::define_bits(all);
        polyfills::define_conversions(all);
        polyfills::define_floats(all);
        polyfills::define_math(all);
        polyfills::define_planes(all);
        polyfills::define_atomics(all);

        Library made;
        for (const polyfills::Definition& one : all) {
            made.add(one.op, one.operand, one.result, one.traits, [tokens = one.tokens] {
                return read_function(parse(tokens));
            });
        }
        return made;
    }();
    return library;
}

}  // namespace cubex::detail::gen

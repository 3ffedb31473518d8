// Which types, shapes and layouts a test runs on.
#pragma once
#include "ops/arrays.hpp"

namespace test {

struct Case {
    Elem elem;
    Shape shape;
    Layout input;
    Layout output;
};

inline bool is_usable(Elem elem) { return elem != Elem::f64 || device().properties().features.f64; }

inline std::vector<Elem> usable(std::vector<Elem> elems) {
    std::erase_if(elems, std::not_fn(is_usable));
    return elems;
}

inline std::vector<Elem> floats() { return usable({Elem::f32, Elem::bf16, Elem::f16, Elem::f64}); }
inline std::vector<Elem> numbers() {
    return usable({Elem::f32, Elem::bf16, Elem::f16, Elem::f64, Elem::i32, Elem::u32, Elem::i64, Elem::u64});
}
inline const std::vector narrow_floats{Elem::bf16, Elem::f16, Elem::f32};
inline const std::vector one_of_each_size{Elem::f32, Elem::u8, Elem::bf16, Elem::i64};

// Nothing, one, and each side of these.
inline Shape around(std::initializer_list<std::size_t> boundaries) {
    Shape lengths{0, 1};
    for (const std::size_t length : boundaries) lengths.insert(lengths.end(), {length - 1, length, length + 1});
    return lengths;
}

inline std::vector<Shape> in_rows(std::size_t rows, const Shape& lengths, std::vector<Shape> others = {}) {
    for (const std::size_t length : lengths) others.push_back(rows == 0 ? Shape{length} : Shape{rows, length});
    return others;
}

// The first type runs on every shape, dense. Each shape then takes the next type and layouts in turn, and every type
// runs on `common`, dense and not.
inline void for_cases(const std::vector<Elem>& elems, const std::vector<Shape>& shapes,
                      const std::vector<Shape>& common, const std::function<void(const Case&)>& check) {
    const auto run = [&](Elem elem, const Shape& shape, std::size_t input, std::size_t output) {
        CAPTURE(name_of(elem), shape, input, output);
        check({elem, shape, layouts[input], layouts[output]});
    };
    constexpr std::size_t kinds = std::size(layouts);
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        run(elems[0], shapes[i], 0, 0);
        run(elems[(i + 1) % elems.size()], shapes[i], i % kinds, (i + i / kinds) % kinds);
    }
    for (const Shape& shape : common) {
        for (const Elem elem : elems) {
            for (const std::size_t layout : {0U, 3U}) run(elem, shape, layout, layout);
        }
        for (std::size_t layout = 1; layout < kinds; ++layout) run(elems[0], shape, layout, layout == 4 ? 0 : layout);
    }
}

// Too many axes for one launch, unless they can be joined.
inline const Shape eight_axes{2, 3, 2, 1, 2, 2, 3, 4};

}  // namespace test

// What the prebuilt operations do not fuse.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// A row of `projected` has a token's queries, keys and values, head after head. This turns the first two by their
// position, and puts the last two in the token's slot of the cache, which is [page, key or value, head, slot, size].
template <class T>
constexpr auto place = strided(kernel(cube<32, 8>,
    [](InTensor<"projected", f32, 3> projected, In<"positions", u32> positions, In<"slots", u32> slots,
        In<"frequencies", f32> frequencies, Scalar<"interleaved", bool> interleaved,
        OutTensor<"queries", T, 3> queries, OutTensor<"cache", T, 4> cache) {
        Let<"i", usize> i;
        Let<"head", usize> head;
        Let<"token", usize> token;
        Let<"angle", f32> angle;
        Let<"turned", Line<T, 2>> turned;
        auto first = select(interleaved, 2_c * i, i);
        auto second = first + select(interleaved, 1_c, frequencies.len());
        auto a = projected(token, head, first);
        auto b = projected(token, head, second);
        auto cached = head - queries.shape(1_c);
        auto is_value = head >= queries.shape(1_c) + cache.shape(1_c) / 2_c;
        auto put = [=](auto to, auto... at) {
            return block(to(at..., first) = turned[0_c], to(at..., second) = turned[1_c]);
        };
        return over(i, frequencies.len(), head, projected.shape(1_c), token, projected.shape(0_c),
            angle = cast<f32>(positions[token]) * frequencies[i],
            turned = cast<T>(select(is_value, line(a, b), line(a, b) * cos(angle) + line(-b, a) * sin(angle))),
            if_(head < queries.shape(1_c), put(queries, token, head),
                put(cache, slots[token] / cache.shape(2_c), cached, slots[token] % cache.shape(2_c))));
    }));

// Only each sequence's last token has logits that matter.
constexpr auto take_last = kernel([](InTensor<"state", f32, 2> state, In<"offsets", u32> offsets,
                                      OutTensor<"last", f32, 2> last) {
    Let<"i", usize> i;
    Let<"sequence", usize> sequence;
    return over(i, last.shape(1_c), sequence, last.shape(0_c),
        last(sequence, i) = state(offsets[sequence + 1_c] - 1_c, i));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("place", early_launch(place<f32>, place<bf16>)),
        launcher("widen", early_launch(map<bf16>(fn([](auto x) { return cast<f32>(x); })))),
        launcher("take_last", early_launch(strided(take_last))));
}

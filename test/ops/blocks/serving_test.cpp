#include "ops/serving/batches.hpp"
#include "serving.cubex.hpp"

using namespace cubex;

namespace {

template <class T> Buffer<T> upload_as(const test::Numbers& numbers) {
    return test::upload(test::tabulate<T>(numbers.size(), [&](std::size_t i) { return static_cast<f32>(numbers[i]); }));
}

template <class T> test::Numbers numbers_of(const Buffer<T>& buffer) {
    const std::vector<T> all = buffer.download();
    return test::tabulate<double>(all.size(), [&](std::size_t i) { return static_cast<f32>(all[i]); });
}

}  // namespace

TEST_CASE("paged attention takes a user's score and mask, and reads no tile that the mask empties") {
    for (const std::size_t queries : {2U, 60U, 66U}) {
        test::Ragged batch({{queries, 330}, {3, 9}}, 2, 1, 64, 16);
        const auto documents = test::tabulate<u32>(330, [](std::size_t i) {
            return i < 7 ? 0 : i < 260 ? 1 : i / 300 + 2;
        });
        const test::Numbers bias = test::Ragged::eighths(330, 5);
        const auto score = [&](double x, long query, long key, std::size_t head, std::size_t) {
            const auto at = static_cast<std::size_t>(key);
            if (key > query || (key >= 4 && documents[static_cast<std::size_t>(query)] != documents[at]))
                return -test::infinity;
            return x - static_cast<double>(query - key) / (16 << head) + bias[at];
        };
        const test::Numbers expected = batch.attend(score, 0).first;
        for (std::size_t at = 128; at < 256; ++at) batch.value[batch.place(0, at, 0)] = test::not_a_number;

        const Buffer query = upload_as<bf16>(batch.query);
        const Buffer key = upload_as<bf16>(batch.key);
        const Buffer value = upload_as<bf16>(batch.value);
        const Buffer pages = upload_as<u32>(batch.pages);
        Buffer y = test::filled<bf16>(query.size());
        const auto as_cache = [&](const Buffer<bf16>& all) { return tensor(all, {pages.size(), 1, 16, 64}); };
        serving::attend(test::stream(),
                        tensor(query, {batch.tokens, 2, 64}),
                        as_cache(key),
                        as_cache(value),
                        tensor(pages, {2, batch.width}),
                        upload_as<u32>(batch.offsets),
                        upload_as<u32>(batch.lengths),
                        tensor(y, {batch.tokens, 2, 64}),
                        {},
                        {},
                        0.125F,
                        1,
                        true,
                        0,
                        0,
                        test::upload(documents),
                        upload_as<f32>(bias));
        CHECK_NEAR(numbers_of(y), expected, 6e-3, 1.5);
    }
}

TEST_CASE("a product takes a user's format, epilogue and gate") {
    constexpr std::size_t results = 6;
    auto bytes = test::tabulate<u8>(results * 18, [](std::size_t i) { return i * i * 37 % 251; });
    for (std::size_t i = 0; i < results; ++i) test::put(test::Elem::f16, &bytes[18 * i], 0.5);
    const Buffer stored = test::upload(bytes);
    Buffer weights = test::filled<u32>(std::size_t{16} * 5);
    serving::pack(test::stream(), tensor(stored, {results, 18}), 18, true, weights);
    for (const std::size_t rows : {1U, 7U}) {
        const test::Numbers terms = test::Ragged::eighths(rows * 64, 1);
        const auto sum = [&](std::size_t row, std::size_t result) {
            double all = static_cast<double>(row) - static_cast<double>(result);
            for (std::size_t k = 0; k < 64; ++k)
                all += terms[64 * row + k] * ((bytes[18 * result + 2 + k / 4] >> k % 4 * 2 & 3) - 1) / 2;
            return all;
        };
        const Buffer x = upload_as<f16>(terms);
        Buffer y = test::filled<f16>(rows * 3);
        serving::ternary(test::stream(), tensor(x, {rows, 64}), weights, tensor(y, {rows, 3}), true, false, true);
        CHECK_NEAR(
            numbers_of(y),
            test::tabulate<double>(y.size(),
                                   [&](std::size_t i) { return std::max(sum(i / 3, i % 3), sum(i / 3, 3 + i % 3)); }),
            rows == 1 ? 1e-3 : 0.0,
            1);
    }
}

TEST_CASE("top_k takes a user's key") {
    const Buffer x = test::upload<i16>({3, -9, 0, 9, -4});
    Buffer values = test::filled<i16>(3);
    Buffer indices = test::filled<u32>(3);
    serving::largest(test::stream(), tensor(x, {1, 5}), tensor(values, {1, 3}), tensor(indices, {1, 3}));
    CHECK(values.download() == std::vector<i16>{-9, 9, -4});
    CHECK(indices.download() == std::vector<u32>{1, 3, 4});
}

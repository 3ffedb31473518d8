// Gather and scatter-add.
#include <algorithm>

#include "common/layout.hpp"
#include "cubex_ops_gathers.cubex.hpp"

namespace cubex_ops_gathers {
void scatter_add();
}  // namespace cubex_ops_gathers

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// The operands of either: 0 has an element for each index, 1 holds the indices, and 2 is the table that they pick from.
class Picking {
public:
    Picking(const Request& request, const Operand& each, const Operand& table, int axis, const Input& given)
        : request_(request),
          axis_(request.axis_of(table, axis)),
          extent_(table.shape[axis_]),
          picks_(spread(each, table, given)),
          layout_({each, picks_, table}) {
        layout_.all()[axis_].role = 1;
        layout_.all()[axis_].strides[2] = table.strides[axis_];
        // The axis goes where its stride puts it, but is never joined to another.
        layout_.sort([](const Axis& one) { return 0 - one.strides[0]; });
        layout_.join();
    }

    [[nodiscard]] const Operand& indices() const { return picks_; }
    Layout& layout() { return layout_; }

    // Calls `launch.operator()<Index>(each, table, axis, indices)`.
    template <class Each, class Table> void run(const auto& launch) {
        if (layout_.all().size() > kernel_rank) layout_.sort([](const Axis& one) { return one.role; });
        layout_.for_each_part(request_, 1, [&](const Part& part) {
            const auto axis = static_cast<u32>(std::ranges::find(part.axes, 1, &Axis::role) - part.axes.begin());
            const auto table =
                part.tensor<Table>(2, [&](const Axis& one) { return one.role == 1 ? extent_ : one.extent; });
            request_.with_type(
                Among<i32, i64>{},
                element_bytes(picks_.type) == 4 ? ElementType::i32 : ElementType::i64,
                [&]<class Index> { launch(part.tensor<Each>(0), table, axis, part.tensor<const Index>(1)); });
        });
    }

private:
    [[nodiscard]] Operand spread(const Operand& each, const Operand& table, const Input& given) const {
        Operand picks = request_.take("indices", given);
        request_.require_type(picks, Among<i32, u32, i64, u64>{});
        request_.require_same_type(each, table);
        if (picks.type == ElementType::u32 && extent_ > 1U << 31)
            request_.refuse("an axis of ", extent_, " elements needs indices of 64 bits");
        Operand wanted = table;
        if (each.rank == table.rank) wanted.shape[axis_] = each.shape[axis_];
        if (picks.rank == 1 && picks.shape[0] != 1) wanted.shape[axis_] = picks.shape[0];
        request_.require_shape(each, wanted.extents(), table);
        for (const std::size_t rank = picks.rank == 1 ? table.rank - axis_ : 0; picks.rank < rank;)
            picks.shape[picks.rank++] = 1;
        return request_.broadcast(picks, each);
    }

    const Request& request_;
    std::size_t axis_;
    std::size_t extent_;
    Operand picks_;
    Layout layout_;
};

}  // namespace

void gather(const Stream& stream, const Input& input, int axis, const Input& indices, const Output& output) {
    const Request request("gather", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("output", output);
    Picking picking(request, to, from, axis, indices);
    request.require_apart(to, from);
    request.require_apart(to, picking.indices());
    request.require_built_size(to);
    picking.layout().widen({0, 2});
    request.with_type(joined_sizes, picking.layout().bits(0), [&]<class T> {
        picking.run<T, const T>([&](auto each, auto table, u32 along, auto picks) {
            cubex_ops_gathers::gather(stream, table, along, picks, each);
        });
    });
}

void scatter_add(const Stream& stream, const Input& source, int axis, const Input& indices, const Output& output) {
    const Request request("scatter_add", stream);
    const Operand from = request.take("source", source);
    const Operand to = request.take_output("output", output);
    request.require_type(from, ordered);
    Picking picking(request, from, to, axis, indices);
    request.require_apart(to, from);
    request.require_apart(to, picking.indices());
    request.with_type(summable, without_sign(to.type), [&]<class T> {
        picking.run<const T, T>([&](auto each, auto table, u32 along, auto picks) {
            cubex_ops_gathers::scatter_add(stream, each, along, picks, table);
        });
    });
}

}  // namespace cubex::ops

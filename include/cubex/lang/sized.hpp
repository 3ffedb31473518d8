// Memory whose size is known only at launch.
#pragma once
#include <cubex/lang/parameters.hpp>

namespace cubex::detail::front {

template <class Tree> struct Listed {
    static constexpr bool is_sound = std::is_same_v<Tree, PoisonTree>;
    using tree = PoisonTree;
};
template <class T, Access access, class Name>
struct Listed<Node<Op::param, Memory<T, Layout::buffer, 1, access>, 0, Name>> {
    static constexpr bool is_sound = true;
    using tree = Node<Op::param, Memory<T, Layout::buffer, 1, access>, param_is_list, Name>;
};

}  // namespace cubex::detail::front

namespace cubex::lang {

/// `shared_sized<T>(count)` declares an uninitialised shared array whose length is known only at launch (dynamic shared
/// memory). The launcher works out `count` as it does an extent, and it may also use `cube_dim`.
template <class T, class N>
constexpr std::conditional_t<
    detail::front::convert_fault<usize, detail::front::Type<N>>() == detail::Fault::none,
    detail::front::Array<detail::Op::shared, T,
                         detail::Node<detail::Op::at_launch, usize, 0, detail::front::TreeOf<N>>>,
    detail::front::Refusal<detail::front::convert_fault<usize, detail::front::Type<N>>(), usize,
                           detail::front::Type<N>>>
shared_sized(N) {
    return {};
}

/// Any number of buffers of one kind, as in `BufferList<Out<"weights", f32>>`. The caller passes a span of views.
template <class P> class BufferList {
    using Listed = detail::front::Listed<detail::front::TreeOf<P>>;
    static_assert(Listed::is_sound, "cubex: a BufferList holds an In or an Out: no tensor, Scalar or Optional");

public:
    /// The number of buffers.
    static constexpr detail::front::HandleOf<detail::Node<detail::Op::list_len, usize, 0, typename Listed::tree>>
    len() {
        return {};
    }

    /// One of the buffers, by any integer. Out of range it is an empty buffer.
    template <class I> constexpr detail::front::OneOf<typename Listed::tree, I> operator[](I) const { return {}; }
};

}  // namespace cubex::lang

namespace cubex::detail::front {

// It is no expression, and so passes through a fn as it is. Only a kernel and a launch ask for its tree.
template <class P> struct Operand<lang::BufferList<P>> {
    using tree = typename Listed<TreeOf<P>>::tree;
    using type = typename tree::type;
};

}  // namespace cubex::detail::front

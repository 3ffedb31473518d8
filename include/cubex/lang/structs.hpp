// Structs and tuples as values. A file that adapts a struct includes <boost/hana/adapt_struct.hpp> itself: its macros
// take as long to read as all of cubex.
#pragma once
#include <boost/hana/accessors.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>
#include <cubex/lang/arrays.hpp>
#include <cubex/lang/detail/overloads.hpp>

namespace cubex::detail::front {

template <class S> constexpr auto member_types() {
    return boost::hana::unpack(boost::hana::accessors<S>(), [](auto... accessor) {
        return List<typename Valued<
            std::remove_cvref_t<decltype(boost::hana::second(accessor)(std::declval<S&>()))>>::type...>{};
    });
}

template <class S> const MemberInfo* struct_members() {
    return boost::hana::unpack(boost::hana::accessors<S>(), [](auto... accessor) {
        static const S object{};
        const auto describe = []<class M>(const char* name, const M& part) {
            const auto offset = reinterpret_cast<const char*>(&part) - reinterpret_cast<const char*>(&object);
            return MemberInfo{name, static_cast<std::size_t>(offset), &type_info<typename Valued<M>::type>};
        };
        static const MemberInfo members[] = {
            describe(boost::hana::first(accessor).c_str(), boost::hana::second(accessor)(object))...};
        return members;
    });
}

template <class S, class... Ts> constexpr TypeInfo describe_struct(List<Ts...>) {
    if (!(std::is_trivially_copyable_v<S> && ... && is_storable<Ts>)) return {};
    return {.sort = {Sort::Kind::record},
            .count = sizeof...(Ts),
            .bytes = sizeof(S),
            .alignment = alignof(S),
            .members = &struct_members<S>};
}

template <class S>
concept Adapted = std::is_class_v<S> && boost::hana::Struct<S>::value;

template <auto pointer> struct MemberAt {};

template <class S, class M> std::size_t offset_of(M S::* pointer) {
    static const S object{};
    return static_cast<std::size_t>(reinterpret_cast<const char*>(&(object.*pointer)) -
                                    reinterpret_cast<const char*>(&object));
}
template <class S, class M> const char* name_of(M S::* pointer) {
    if constexpr (Adapted<S>) {
        for (std::size_t i = 0; i < type_info<S>.count; ++i) {
            if (struct_members<S>()[i].offset == offset_of(pointer)) return struct_members<S>()[i].name;
        }
    }
    return nullptr;
}
template <auto pointer> const MemberInfo* chosen_member() {
    static const MemberInfo member{name_of(pointer), offset_of(pointer), nullptr};
    return &member;
}

template <class T, class Pointer> struct Selecting {
    using type = Poison;
    static constexpr Fault fault = first_of({value_fault(sort_of<T>), Fault::bad_member});
};
template <class S, class M> struct Selecting<S, M S::*> {
    using type = typename Valued<M>::type;
    static constexpr Fault fault = Fault::none;
};

template <class P, class T, auto pointer>
struct Typing<Op::index, P, T, MemberAt<pointer>>
    : Gives<typename PartOf<P, typename Selecting<T, decltype(pointer)>::type>::type,
            Selecting<T, decltype(pointer)>::fault, T, decltype(pointer)> {};

template <u64 position, class... Ts> struct Nth {
    using type = Poison;
};
template <u64 position, class T, class... Ts>
struct Nth<position, T, Ts...> : std::conditional_t<position == 0, std::type_identity<T>, Nth<position - 1, Ts...>> {};

template <class... Ts, class I> struct Indexing<Tuple<Ts...>, I> : Nth<sort_of<I>.magnitude, Ts...> {
    static constexpr Fault fault = first_of({bounded_fault(sort_of<I>, sizeof...(Ts), Fault::needs_constant),
                                             unless(sort_of<I>.kind == Sort::Kind::whole, Fault::needs_constant)});
};

template <class... Ms, class... Ts> constexpr Fault members_fault(List<Ms...>, List<Ts...>) {
    if constexpr (sizeof...(Ms) == sizeof...(Ts)) return first_of({convert_fault<Ms, Ts>()...});
    return Fault::bad_member;
}
template <class S, class... Ts> constexpr Fault make_fault() {
    if constexpr (type_info<S>.is_array()) {
        return first_of({unless(sizeof...(Ts) == type_info<S>.count, Fault::bad_member),
                         convert_fault<typename Arrayed<S>::Element, Ts>()...});
    } else if constexpr (type_info<S>.bytes != 0) {
        return members_fault(member_types<S>(), List<Ts...>{});
    } else {
        return Fault::bad_element;
    }
}

template <class S, class... Ts> struct Typing<Op::make, S, Ts...> : Gives<S, make_fault<S, Ts...>(), S, Ts...> {};
template <class... Ts>
struct Typing<Op::make, void, Ts...>
    : Gives<Tuple<typename Alone<Ts>::type...>, first_of({meet({element_sort(sort_of<Ts>)}).fault...}), Ts...> {};

}  // namespace cubex::detail::front

namespace cubex::detail {
template <front::Adapted S>
inline constexpr TypeInfo type_info<S> = front::describe_struct<S>(front::member_types<S>());
template <auto pointer>
inline constexpr TypeInfo type_info<front::MemberAt<pointer>>{.count = 1, .members = &front::chosen_member<pointer>};
}  // namespace cubex::detail

namespace cubex::lang {

/// A struct from one value for each member, in the order in which Hana lists them; or an array from its elements.
template <class S, class... A> constexpr detail::front::ApplyAs<detail::Op::make, S, 0, A...> make(A...) { return {}; }

/// Selects a member of a struct, as in `ray[member<&Ray::origin>]`, which may be assigned if `ray` may.
template <auto pointer>
    requires std::is_member_object_pointer_v<decltype(pointer)>
inline constexpr detail::front::Make<detail::Op::member, detail::front::MemberAt<pointer>, 0> member{};

/// Several values as one. `tuple(a, b) = t` and `let` unpack it, and `t[0_c]` takes a part.
template <class First, class... Rest>
constexpr detail::front::ApplyAs<detail::Op::make, void, 0, First, Rest...> tuple(First, Rest...) {
    return {};
}

}  // namespace cubex::lang

// The types that tree nodes have, and what the generator is told of each.
#pragma once
#include <cubex/ir/sorts.hpp>
#include <source_location>
#include <type_traits>

namespace cubex::linear {
template <class T, int n> struct Vec;
}  // namespace cubex::linear

namespace cubex::tiles {
/// A matrix that a whole cube holds, as a value. The generator chooses which unit has which elements, and whether they
/// lie in registers or in shared memory.
template <class T, int rows, int columns> struct Tile {};
}  // namespace cubex::tiles

namespace cubex::detail {

// A string as a template argument.
template <std::size_t size> struct Text {
    char chars[size]{};
    constexpr Text(const char (&text)[size]) {
        for (std::size_t i = 0; i < size; ++i) chars[i] = text[i];
    }
};

// The string of a Let or a Var, and where it stands. The folders are left out, since g++ mangles all of this.
template <std::size_t size> struct Naming {
    char chars[size]{};
    char file[32]{};
    u32 line;

    consteval Naming(const char (&text)[size], std::source_location where = std::source_location::current())
        : line(where.line()) {
        for (std::size_t i = 0; i < size; ++i) chars[i] = text[i];
        const char* tail = where.file_name();
        const char* end = tail;
        for (; *end != '\0'; ++end) tail = *end == '/' || *end == '\\' ? end + 1 : tail;
        if (end - tail >= int{sizeof file}) tail = end - (sizeof file - 1);
        for (char* to = file; tail != end;) *to++ = *tail++;
    }
};

// `rows` is an array of several axes at another width. It is a buffer that also takes one coordinate for each axis.
enum class Layout : u8 { buffer, tensor, array, tile, fragment, rows };
enum class Access : u8 { read, read_changing, write };

template <bool negative, u64 magnitude> struct Whole {};
template <bool negative, char... digits> struct Decimal {};
template <u64 bits> struct Real {};  // an f64
template <Text text> struct Words {};
template <Naming name> struct Named {};
template <class... Ts> struct Tuple {};
template <class T, Layout layout, int rank, Access access> struct Memory {};
template <class T> struct Place {};     // a T that may be assigned
template <class T> struct Input {};     // a T in memory that may not
template <class T> struct Declared {};  // binds a name of type T
template <class T> struct Range {};     // binds an index of type T
struct Arms {};
struct Uncalled {};
struct Poison {};

// The records whose members are all alike, and are taken by number.
enum class Arrangement : u8 { none, array, vector, matrix, complex };

struct TypeInfo;

struct MemberInfo {
    const char* name;  // null in a tuple
    std::size_t offset;
    const TypeInfo* type;
};

struct TypeInfo {
    Sort sort{};
    const char* text = nullptr;         // of Decimal, Words and Named
    const TypeInfo* element = nullptr;  // of Memory, a table and an array
    Layout layout{};
    Access access{};
    std::size_t count = 0;  // the rank of Memory, the members of a record, the length of a table
    std::size_t bytes = 0;  // the size of a struct or an array, if the host can hold it
    std::size_t alignment = 0;
    const MemberInfo* (*members)() = nullptr;  // of a struct or a tuple
    const void* data = nullptr;                // of a table or a constant record
    bool is_enum = false;
    Arrangement arrangement{};
    const char* file = nullptr;  // of Named
    u32 line = 0;

    [[nodiscard]] constexpr bool is_array() const { return arrangement != Arrangement::none; }
    [[nodiscard]] constexpr bool is_tuple() const {
        return sort.kind == Sort::Kind::record && bytes == 0 && !is_array();
    }
    [[nodiscard]] MemberInfo member(std::size_t i) const {
        return is_array() ? MemberInfo{nullptr, i * (bytes / count), element} : members()[i];
    }
};

template <class T> inline constexpr TypeInfo type_info{{std::is_arithmetic_v<T> ? Sort::Kind::raw : Sort::Kind::other}};
template <class T> inline constexpr Sort sort_of = type_info<T>.sort;

template <Elem> struct Scalars {
    using type = Poison;
};

#define CUBEX_ROW(name, T, bits)                                                 \
    template <> inline constexpr TypeInfo type_info<T>{number_sort(Elem::name)}; \
    template <> struct Scalars<Elem::name> {                                     \
        using type = T;                                                          \
    };
CUBEX_DETAIL_ELEMS(CUBEX_ROW)
#undef CUBEX_ROW

template <Elem elem, int lanes, bool is_vector = false, class T = typename Scalars<elem>::type>
using Number = std::conditional_t<lanes == 0, T, std::conditional_t<is_vector, linear::Vec<T, lanes>, Line<T, lanes>>>;

// To a kernel an enum is its integer. Only the launcher's header knows it by name.
template <class T>
concept Enum = std::is_enum_v<T> && is_int(sort_of<std::underlying_type_t<T>>.elem);
template <Enum T> inline constexpr TypeInfo type_info<T>{.sort = sort_of<std::underlying_type_t<T>>, .is_enum = true};

template <class T>
inline constexpr bool is_scalar = sort_of<T>.kind == Sort::Kind::number && sort_of<T>.lanes == 0 && !Enum<T>;

template <class T, int n>
inline constexpr TypeInfo type_info<Line<T, n>>{is_scalar<T> && is_line_width(n) ? number_sort(sort_of<T>.elem, n)
                                                                                 : Sort{}};

inline constexpr int max_tile_side = 1 << 16;
inline constexpr int max_tile_elements = 1 << 20;

constexpr bool is_tile_shape(int rows, int columns) {
    return rows >= 1 && columns >= 1 && rows <= max_tile_side && columns <= max_tile_side &&
           rows <= max_tile_elements / columns;
}
template <class T, int rows, int columns>
inline constexpr TypeInfo type_info<tiles::Tile<T, rows, columns>>{
    is_scalar<T> && is_tile_shape(rows, columns) ? tile_sort(sort_of<T>.elem, u32(rows), u32(columns)) : Sort{}};

// The type rules take a Vec for a line of another family.
template <class T, int n>
inline constexpr Sort sort_of<linear::Vec<T, n>> =
    is_scalar<T> && n >= 2 && n <= 4 ? Sort{Sort::Kind::number, sort_of<T>.elem, n, false, 0, true} : Sort{};

template <> inline constexpr TypeInfo type_info<void>{{Sort::Kind::statement}};
template <> inline constexpr TypeInfo type_info<Arms>{{Sort::Kind::arms}};
template <> inline constexpr TypeInfo type_info<Uncalled>{{Sort::Kind::uncalled}};
template <class T> inline constexpr TypeInfo type_info<Declared<T>>{{Sort::Kind::declaration}};
template <> inline constexpr TypeInfo type_info<Poison>{{Sort::Kind::poison}};

template <bool negative, u64 magnitude>
inline constexpr TypeInfo type_info<Whole<negative, magnitude>>{
    {Sort::Kind::whole, Elem::none, 0, negative, magnitude}};

template <char... chars> inline constexpr char spelled[] = {chars..., '\0'};
template <bool negative, char... digits>
inline constexpr TypeInfo type_info<Decimal<negative, digits...>>{{Sort::Kind::real, Elem::none, 0, negative},
                                                                  spelled<digits...>};

template <u64 bits> inline constexpr TypeInfo type_info<Real<bits>>{{Sort::Kind::real, Elem::none, 0, false, bits}};
template <Text text> inline constexpr TypeInfo type_info<Words<text>>{{}, text.chars};
template <Naming name>
inline constexpr TypeInfo type_info<Named<name>>{.text = name.chars, .file = name.file, .line = name.line};

template <class... Ts> const MemberInfo* tuple_members() {
    static constexpr MemberInfo members[] = {{nullptr, 0, &type_info<Ts>}...};
    return members;
}
template <class... Ts>
inline constexpr TypeInfo type_info<Tuple<Ts...>>{
    .sort = {Sort::Kind::record}, .count = sizeof...(Ts), .members = &tuple_members<Ts...>};

template <class T, Layout layout, int rank, Access access>
inline constexpr TypeInfo type_info<Memory<T, layout, rank, access>>{
    .sort = {Sort::Kind::memory}, .element = &type_info<T>, .layout = layout, .access = access, .count = rank};

template <class T, int rank, Access access>
inline constexpr TypeInfo type_info<Memory<T, Layout::rows, rank, access>> =
    type_info<Memory<T, Layout::buffer, 1, access>>;

// What a node gives when it is read.
template <class T> struct Decay {
    using type = T;
};
template <Enum T> struct Decay<T> : std::underlying_type<T> {};
template <class T> struct Decay<Place<T>> : Decay<T> {};
template <class T> struct Decay<Input<T>> : Decay<T> {};

// The generator is told what lies inside a wrapper, which the operation implies.
template <class T> inline constexpr const TypeInfo* described = &type_info<typename Decay<T>::type>;
template <Enum T> inline constexpr const TypeInfo* described<T> = &type_info<T>;
template <class T> inline constexpr const TypeInfo* described<Declared<T>> = described<T>;
template <class T> inline constexpr const TypeInfo* described<Range<T>> = described<T>;

}  // namespace cubex::detail

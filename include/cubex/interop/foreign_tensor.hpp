// A DLPack tensor in cubex's own types, so that the library is built without DLPack's header.
#pragma once
#include <cubex/interop/adopted.hpp>

namespace cubex::detail {

struct ForeignPlace {
    int type;
    int index;
};

struct ForeignType {
    u8 code;
    u8 bits;
    u16 lanes;

    friend bool operator==(const ForeignType&, const ForeignType&) = default;
};

struct ForeignTensor {
    const void* first;
    ForeignPlace place;
    ForeignType type;
    int rank;
    const std::int64_t* shape;
    const std::int64_t* strides;  // null for row-major
};

// Fills in `shape` and `strides`, whose size is the rank that is wanted. Throws unless the tensor is as wanted.
Region adopt_foreign(const Device& device, const ForeignTensor& tensor, ForeignType wanted,
                     std::span<std::size_t> shape, std::span<std::size_t> strides, Owner owner);

// Both throw for memory that DLPack cannot describe.
ForeignPlace foreign_place(Region region);
void* foreign_address(Region region);

// Makes the result one more owner of the region's allocation, which others will use on streams that cubex cannot see.
Share share(Region region);

}  // namespace cubex::detail

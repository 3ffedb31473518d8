#include "platform/coff.hpp"

#include <cubex/ir/elements.hpp>
#include <set>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

// A number in a record, with its lowest byte first.
struct Member {
    std::size_t offset;
    std::size_t bytes;

    [[nodiscard]] u64 of(std::string_view record) const {
        u64 number = 0;
        for (std::size_t i = bytes; i-- > 0;) number = number << 8 | static_cast<u8>(record[offset + i]);
        return number;
    }

    void set(std::string& record, u64 number) const {
        for (std::size_t i = 0; i < bytes; ++i) record[offset + i] = static_cast<char>(number >> 8 * i);
    }

    void add(std::string& record, u64 more) const { set(record, of(record) + more); }
};

namespace coff_file {
constexpr std::size_t bytes = 20;
constexpr Member machine{0, 2}, sections{2, 2}, symbols_at{8, 4}, symbols{12, 4};
constexpr u64 most_sections = 0xFEFF;  // higher numbers have meanings of their own
constexpr Member names_bytes{0, 4};    // of the table of long names, which follows the symbols
}  // namespace coff_file

namespace coff_section {
constexpr std::size_t bytes = 40, name_bytes = 8;
constexpr Member size{16, 4}, data_at{20, 4}, relocations_at{24, 4}, relocations{32, 2}, flags{36, 4};
constexpr u64 has_more_relocations = 0x0100'0000;  // the first one then holds their count
constexpr u64 is_comdat = 0x1000;
constexpr u64 most_name_offset = 9'999'999;
}  // namespace coff_section

namespace coff_relocation {
constexpr std::size_t bytes = 10;
constexpr Member address{0, 4}, symbol{4, 4};
}  // namespace coff_relocation

namespace coff_symbol {
constexpr std::size_t bytes = 18;
constexpr Member short_name{0, 4}, name_at{4, 4}, section{12, 2}, type{14, 2}, storage{16, 1}, extras{17, 1};
constexpr u64 is_static = 3, is_file = 103, is_weak = 105;
// Of the extra record of a section's own symbol, and of a weak one.
constexpr Member leader{12, 2}, selection{14, 1}, fallback{0, 4};
constexpr u64 only_one = 1;  // a higher selection lets several objects define the section's symbol
}  // namespace coff_symbol

std::string part_of(const std::string& object, u64 first, u64 bytes) {
    if (first + bytes > object.size()) throw UserError("the C++ compiler has made an object file that is not COFF");
    return object.substr(first, bytes);
}

class CoffJoiner {
public:
    explicit CoffJoiner(u64 all_sections) : contents_at_(coff_file::bytes + all_sections * coff_section::bytes) {}

    void add(const std::string& object) {
        const std::string header = part_of(object, 0, coff_file::bytes);
        const u64 symbols_at = coff_file::symbols_at.of(header);
        const std::string symbols = part_of(object, symbols_at, coff_file::symbols.of(header) * coff_symbol::bytes);
        const u64 names_at = symbols_at + symbols.size();
        const std::string names = part_of(object, names_at, coff_file::names_bytes.of(part_of(object, names_at, 4)));

        machine_ = coff_file::machine.of(header);
        const u64 earlier_sections = sections_.size() / coff_section::bytes;
        for (u64 i = 0; i < coff_file::sections.of(header); ++i)
            add_section(object, part_of(object, coff_file::bytes + i * coff_section::bytes, coff_section::bytes));
        add_symbols(symbols, earlier_sections);
        names_ += names;
    }

    [[nodiscard]] std::string joined() {
        std::string header(coff_file::bytes, '\0');
        coff_file::machine.set(header, machine_);
        coff_file::sections.set(header, sections_.size() / coff_section::bytes);
        coff_file::symbols_at.set(header, contents_at_ + contents_.size());
        coff_file::symbols.set(header, symbols_.size() / coff_symbol::bytes);
        coff_file::names_bytes.set(names_, names_.size());
        return header + sections_ + contents_ + symbols_ + names_;
    }

private:
    void add_section(const std::string& object, std::string section) {
        using namespace coff_section;
        // A long name is a slash and its place in the table.
        if (section[0] == '/') {
            const u64 place = names_.size() + std::stoull(section.substr(1, name_bytes - 1));
            if (place > most_name_offset) throw UserError("the set has too many names for one object file: split it");
            std::string name = concat('/', place);
            name.resize(name_bytes);
            section.replace(0, name_bytes, name);
        }
        if (const u64 first = data_at.of(section); first != 0) {
            data_at.set(section, contents_at_ + contents_.size());
            contents_ += part_of(object, first, size.of(section));
        }
        if (relocations.of(section) != 0) add_relocations(object, section);
        // Microsoft's linker refuses an object that has one COMDAT twice.
        flags.set(section, flags.of(section) & ~is_comdat);
        sections_ += section;
    }

    void add_relocations(const std::string& object, std::string& section) {
        using namespace coff_section;
        const u64 first = relocations_at.of(section);
        const auto nth = [&](u64 i) {
            return part_of(object, first + i * coff_relocation::bytes, coff_relocation::bytes);
        };
        const bool are_many = (flags.of(section) & has_more_relocations) != 0;
        const u64 count = are_many ? coff_relocation::address.of(nth(0)) : relocations.of(section);
        relocations_at.set(section, contents_at_ + contents_.size());
        for (u64 i = 0; i < count; ++i) {
            std::string relocation = nth(i);
            coff_relocation::symbol.add(relocation, symbols_.size() / coff_symbol::bytes);
            contents_ += relocation;
        }
    }

    void add_symbols(const std::string& all, u64 earlier_sections) {
        using namespace coff_symbol;
        const u64 earlier_symbols = symbols_.size() / bytes;
        std::set<u64> shared_sections;
        for (u64 at = 0; at < all.size();) {
            std::string symbol = part_of(all, at, bytes);
            std::string extra = part_of(all, at + bytes, extras.of(symbol) * bytes);
            if (short_name.of(symbol) == 0) name_at.add(symbol, names_.size());
            if (const u64 number = section.of(symbol); number != 0 && number <= coff_file::most_sections)
                section.add(symbol, earlier_sections);
            if (shared_sections.contains(section.of(symbol))) storage.set(symbol, is_static);
            if (!extra.empty()) {
                if (storage.of(symbol) == is_static && type.of(symbol) == 0) {
                    if (selection.of(extra) > only_one) shared_sections.insert(section.of(symbol));
                    selection.set(extra, 0);
                    leader.set(extra, 0);
                }
                if (storage.of(symbol) == is_weak) fallback.add(extra, earlier_symbols);
                if (storage.of(symbol) == is_file && short_name.of(extra) == 0) name_at.add(extra, names_.size());
            }
            symbols_ += symbol + extra;
            at += bytes + extra.size();
        }
    }

    const u64 contents_at_;
    u64 machine_ = 0;
    std::string sections_;
    std::string contents_;  // their data and relocations
    std::string symbols_;
    std::string names_ = std::string(4, '\0');  // each object's whole table, after the size of all
};

}  // namespace

std::string join_coff(std::span<const std::string* const> objects) {
    u64 sections = 0;
    for (const std::string* object : objects) sections += coff_file::sections.of(part_of(*object, 0, coff_file::bytes));
    if (sections > coff_file::most_sections)
        throw UserError("the set has too many kernels for one object file of Windows: split it");
    CoffJoiner joiner(sections);
    for (const std::string* object : objects) joiner.add(*object);
    return joiner.joined();
}

}  // namespace cubex::detail::gen

// The command lines of the larger examples.
#pragma once
#include <array>
#include <charconv>
#include <cstdlib>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

/// Options are `--name VALUE` or `--name=VALUE`. The other words, and all after `--`, are operands.
class Options {
public:
    /// Throws the usage unless the options are among `defaults`, and there are that many operands, or if allowed more.
    Options(int argc, char** argv, std::map<std::string, std::string> defaults, std::size_t operand_count,
        const std::string& usage, bool may_have_more = false)
        : values_(std::move(defaults)) {
        bool has_ended = false;
        for (int i = 1; i < argc; ++i) {
            const std::string word = argv[i];
            const std::size_t equals = word.find('=');
            if (has_ended || !word.starts_with("--")) {
                operands_.push_back(word);
            } else if (word == "--") {
                has_ended = true;
            } else if (word == "--help") {
                std::cout << usage << '\n';
                std::exit(0);
            } else if (const auto known = values_.find(word.substr(0, equals)); known == values_.end()) {
                throw std::runtime_error("there is no option " + word + ". --help lists them");
            } else if (equals == std::string::npos && i + 1 == argc) {
                throw std::runtime_error(word + " needs a value");
            } else {
                known->second = equals == std::string::npos ? argv[++i] : word.substr(equals + 1);
            }
        }
        if (operands_.size() < operand_count || (operands_.size() > operand_count && !may_have_more))
            throw std::runtime_error(usage);
    }

    [[nodiscard]] std::size_t operand_count() const { return operands_.size(); }
    [[nodiscard]] const std::string& operand(std::size_t index) const { return operands_.at(index); }
    [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name); }

    [[nodiscard]] const std::string& choice(const std::string& name, const std::array<std::string, 2>& both) const {
        if (text(name) == both[0] || text(name) == both[1]) return text(name);
        throw std::runtime_error(name + " takes " + both[0] + " or " + both[1] + ", and was given \"" + text(name) +
                                 '"');
    }

    template <class T> [[nodiscard]] T number(const std::string& name, unsigned least, unsigned most) const {
        const std::string& given = text(name);
        T value{};
        const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
        if (error == std::errc() && end == given.data() + given.size() && value >= static_cast<T>(least) &&
            value <= static_cast<T>(most))
            return value;
        throw std::runtime_error(name + " takes a " + (std::is_integral_v<T> ? "whole " : "") + "number from " +
                                 std::to_string(least) + " to " + std::to_string(most) + ", and was given \"" + given +
                                 '"');
    }

private:
    std::map<std::string, std::string> values_;
    std::vector<std::string> operands_;
};

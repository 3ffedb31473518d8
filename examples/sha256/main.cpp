// Prints the SHA-256 of its argument, or of "abc".
#include <cstdio>
#include <string>

#include "sha256.cubex.hpp"

int main(int argc, char** argv) {
    const std::string message = argc > 1 ? argv[1] : "abc";
    if (message.size() > 55) {
        std::fputs("sha256: one block holds at most 55 bytes\n", stderr);
        return 1;
    }
    const std::string padded = message + '\x80';
    std::vector<unsigned> words(16);
    for (std::size_t i = 0; i < padded.size(); ++i)
        words[i / 4] |= unsigned{static_cast<unsigned char>(padded[i])} << (24 - i % 4 * 8);
    words.back() = static_cast<unsigned>(8 * message.size());

    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<unsigned> block = device.upload(words);
    cubex::Buffer<unsigned> digest = device.allocate<unsigned>(8);
    sha256::hash_blocks(device.stream(), cubex::tensor(block, {1, 16}), cubex::tensor(digest, {1, 8}));
    for (const unsigned word : digest.download()) std::printf("%08x", word);
    std::puts("");  // prints ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
}

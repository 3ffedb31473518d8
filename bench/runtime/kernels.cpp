#include "nudge.hpp"

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("nudge", nudge<1>)); }

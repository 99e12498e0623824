#include "wordcount.h"

#include <cstdio>

void print_ranking(const Ranking &ranking) {
    for (const auto &[word, count] : ranking)
        std::printf("%6d %s\n", count, word.c_str());
}

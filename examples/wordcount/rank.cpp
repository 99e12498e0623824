#include "wordcount.h"

#include <algorithm>

Ranking rank_words(const Counts &counts) {
    Ranking ranking(counts.begin(), counts.end());
    std::sort(ranking.begin(), ranking.end(),
              [](const auto &a, const auto &b) { return a.second > b.second; });
    return ranking;
}

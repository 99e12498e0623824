#pragma once
#include "text.h"

#include <map>
#include <vector>

using Counts = std::map<std::string, int>;
using Ranking = std::vector<std::pair<std::string, int>>;

Counts count_words(const std::string &text);
Ranking rank_words(const Counts &counts);
void print_ranking(const Ranking &ranking);

#include "wordcount.h"

Counts count_words(const std::string &text) {
    Counts counts;
    for (std::sregex_iterator at(text.begin(), text.end(), word_pattern()), end; at != end; ++at)
        ++counts[at->str()];
    return counts;
}

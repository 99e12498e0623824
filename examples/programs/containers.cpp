// Many small functions that the optimiser inlines: sorting and counting words.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

int main() {
    std::vector<std::string> words;
    for (unsigned i = 0, seed = 1; i < 500000; i++, seed = seed * 1664525 + 1013904223)
        words.push_back(std::to_string(seed >> 16));
    std::map<std::string, int> counts;
    for (const auto &word : words)
        counts[word]++;
    std::sort(words.begin(), words.end());
    std::printf("%zu %s\n", counts.size(), words[words.size() / 2].c_str());
}

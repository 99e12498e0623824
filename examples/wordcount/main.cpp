#include "wordcount.h"

#include <iostream>
#include <iterator>

int main() {
    print_ranking(rank_words(count_words({std::istreambuf_iterator<char>(std::cin), {}})));
}

// Every unit includes this, though only one needs its regular expression.
#pragma once
#include <regex>
#include <string>

inline const std::regex &word_pattern() {
    static const std::regex pattern("[A-Za-z]+");
    return pattern;
}
